# Third-party libraries, all from Debian 12.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(tl-expected REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)  # Beast, which is only headers
find_package(nlohmann_json REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)
pkg_check_modules(pmix REQUIRED IMPORTED_TARGET pmix)
find_package(OpenSSL REQUIRED)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
# By name, since gRPC's own CMake package insists on protoc's plugins.
find_library(GRPCPP grpc++ REQUIRED)
find_library(GRPC grpc REQUIRED)
find_library(GPR gpr REQUIRED)
find_library(ABSL_SYNC absl_synchronization REQUIRED)
find_library(LIBPAM pam REQUIRED)
find_library(SQLITECPP SQLiteCpp REQUIRED)
# `allot` is linked statically, and Slurm's commands start sooner for each library that they need not load.
find_library(LIBRE2 libre2.a REQUIRED)
find_library(LIBZ libz.a REQUIRED)
foreach(part time civil_time time_zone strings strings_internal base spinlock_wait int128 throw_delegate
             raw_logging_internal)
  find_library(ABSL_${part} libabsl_${part}.a REQUIRED)
  list(APPEND ABSL_TIME ${ABSL_${part}})
endforeach()
# The shared library would load XML, ICU and five codecs for every command, and only tar and gzip are used.
find_library(LIBARCHIVE libarchive.a REQUIRED)
find_path(ASIO_INCLUDE asio.hpp REQUIRED)
find_path(TOML_INCLUDE toml++/toml.h REQUIRED)
find_path(PROTOZERO_INCLUDE protozero/pbf_reader.hpp REQUIRED)
