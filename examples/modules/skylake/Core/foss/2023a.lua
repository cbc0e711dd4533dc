-- Illustrative. A toolchain makes visible what was built with it.
whatis("Description: GCC, Open MPI, OpenBLAS and FFTW")
family("toolchain")
local tree = myFileName():match("(.*)/Core/")
prepend_path("MODULEPATH", pathJoin(tree, myModuleFullName()))
