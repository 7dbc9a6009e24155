/** The most images in one prompt, and in one request. */
export const MOST_IMAGES = 8;
