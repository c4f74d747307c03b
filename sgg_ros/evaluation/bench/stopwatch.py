"""`COMMAND...`: run it, and print its exit status, wall time, CPU time and peak memory.

A process's peak starts at that of the one that started it, so this one is small: it is run by its path.
"""

import json
import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start_s = time.perf_counter()
    status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
    wall_s, used = time.perf_counter() - start_s, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps([status, wall_s, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
