"""llama.cpp's server, as a process of its own. Its arguments are a GGUF file and a port."""

import os
import signal
import sys

import psutil
import xllamacpp

from tieout.runtime.local_model import CONTEXT


def main(path: str, port: str) -> None:
    params = xllamacpp.CommonParams()
    params.model.path, params.hostnames, params.port = path, ["127.0.0.1"], int(port)
    params.api_keys = [os.environ["LLAMA_API_KEY"]]
    params.n_ctx, params.n_parallel, params.ui = CONTEXT, 1, False
    # One core is left for the questions that need no model.
    threads = int(os.environ.get("OMP_NUM_THREADS") or max((psutil.cpu_count(logical=False) or 1) - 1, 1))
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    server = xllamacpp.Server(params)
    print("Listening on", server.listening_address, flush=True)
    signal.pause()


if __name__ == "__main__":
    main(*sys.argv[1:])
