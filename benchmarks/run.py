"""Print every benchmark, each as a ratio measured side by side. Name modules to run only those."""

import importlib
import os
import sys

# One thread for every rival, set before NumPy loads.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1", TQDM_DISABLE="1")

if __name__ == "__main__":
    for name in sys.argv[1:] or ["inner_loops", "library", "workers", "forests_scaling"]:
        importlib.import_module(name).main()
