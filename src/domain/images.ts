/** The most images in one prompt, and in one request. */
export const MOST_IMAGES = 8;

export const isImagePath = (path: string): boolean => /\.(?:png|jpe?g|webp)$/i.test(path);
