-- Illustrative.
whatis("Description: Molecular dynamics")
local tree = myFileName():match("(.*)/foss/2023a/")
prepend_path("PATH", pathJoin(tree, "software/GROMACS-foss"))
