import os
from urllib.request import Request, urlopen

from ..crypto import derive_key, seal, unseal
from .pacing import Throttle, with_retries


class Bucket:
    def __init__(self, url, bandwidth):
        self.url = url
        self.throttle = Throttle(bandwidth)
        self.key = derive_key(os.environ["STASH_PASSPHRASE"], self.send("GET", "salt"))

    def send(self, method, name, body=None):
        request = Request(f"{self.url}/{name}", data=body, method=method)
        return with_retries(lambda: urlopen(request, timeout=45).read())

    def put(self, name, blob):
        self.throttle.spend(len(blob))
        self.send("PUT", name, seal(self.key, blob))

    def get(self, name):
        return unseal(self.key, self.send("GET", name))

    def delete(self, name):
        self.send("DELETE", name)

    def names(self, prefix):
        return self.send("GET", f"?prefix={prefix}").decode().split()
