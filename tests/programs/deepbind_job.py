"""Fills a large array, with numpy's libraries bound to libc before anything that is preloaded."""
import os
import subprocess
import sys

sys.setdlopenflags(os.RTLD_NOW | os.RTLD_DEEPBIND)
import numpy as np

array = np.arange(32 << 20)
matrix = (array[:250_000] % 7).reshape(500, 500).astype(float)
print(array.sum(), (matrix @ matrix).sum(), np.sort(array[::-1000])[5])
place = (os.getpid(), array.ctypes.data, array.nbytes)
subprocess.run([sys.executable, os.environ["SHARE_SCRIPT"], *map(str, place)], check=True)
