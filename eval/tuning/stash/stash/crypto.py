import hashlib
import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

KDF_ROUNDS = 600_000


def derive_key(passphrase, salt):
    return hashlib.pbkdf2_hmac("sha256", passphrase.encode(), salt, KDF_ROUNDS)


def seal(key, plain):
    nonce = os.urandom(12)
    return nonce + AESGCM(key).encrypt(nonce, plain, None)


def unseal(key, sealed):
    return AESGCM(key).decrypt(sealed[:12], sealed[12:], None)
