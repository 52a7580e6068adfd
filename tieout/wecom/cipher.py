"""Signed and encrypted callbacks."""

import base64
import hashlib
import hmac
from dataclasses import dataclass

from cryptography.hazmat.primitives import ciphers, padding

from tieout.domain.errors import Forbidden

_PADDED_TO_BITS = 256  # Twice the cipher's block, as the protocol has it.
_REFUSAL = "The callback is not signed and encrypted for this account. Check the Token and EncodingAESKey."


@dataclass(frozen=True)
class Cipher:
    token: str
    encoding_aes_key: str
    corp_id: str

    def open(self, signature: str, timestamp: str, nonce: str, ciphertext: str) -> bytes:
        signed = "".join(sorted((self.token, timestamp, nonce, ciphertext))).encode(errors="replace")
        if not hmac.compare_digest(hashlib.sha1(signed).hexdigest().encode(), signature.encode(errors="replace")):
            raise Forbidden(_REFUSAL)
        key = base64.b64decode(self.encoding_aes_key + "=")
        decryptor = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(key[:16])).decryptor()
        unpadder = padding.PKCS7(_PADDED_TO_BITS).unpadder()
        try:
            plain = unpadder.update(decryptor.update(base64.b64decode(ciphertext)) + decryptor.finalize())
            plain += unpadder.finalize()
        except ValueError:
            raise Forbidden(_REFUSAL) from None
        end = 20 + int.from_bytes(plain[16:20])
        if plain[end:] != self.corp_id.encode():
            raise Forbidden(_REFUSAL)
        return plain[20:end]
