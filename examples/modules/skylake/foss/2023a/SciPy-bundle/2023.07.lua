-- Illustrative.
whatis("Description: NumPy, SciPy and pandas")
local tree = myFileName():match("(.*)/foss/2023a/")
prepend_path("PATH", pathJoin(tree, "software/SciPy-bundle-foss"))
