-- Illustrative. A toolchain makes visible what was built with it.
whatis("Description: Intel's compilers, MPI and MKL")
family("toolchain")
local tree = myFileName():match("(.*)/Core/")
prepend_path("MODULEPATH", pathJoin(tree, myModuleFullName()))
