-- Illustrative.
whatis("Description: NumPy, SciPy and pandas")
local tree = myFileName():match("(.*)/intel/2023a/")
prepend_path("PATH", pathJoin(tree, "software/SciPy-bundle-intel"))
