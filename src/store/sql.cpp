#include "store/sql.h"

#include <sqlite3.h>

#include <cerrno>

#include "store/damage.h"

namespace allot::store {

Error plain_fault(const SQLite::Exception& error) {
  const bool is_damage = error.getErrorCode() == SQLITE_CORRUPT || error.getErrorCode() == SQLITE_NOTADB;
  return {error.what(), is_damage ? EBADMSG : 0};
}

Error store_fault(const SQLite::Exception& error) {
  Error fault = plain_fault(error);
  if (fault.system_code == EBADMSG) {
    fault.message = "the store is damaged (" + fault.message + "); " + kDamageAdvice;
  } else if (error.getErrorCode() == SQLITE_FULL) {
    fault.message = "the disk is full; free some space where the state folder is";
  } else if (error.getErrorCode() == SQLITE_IOERR) {
    fault.message += "; see whether the state folder's disk is full, or failing";
  }
  return fault;
}

}  // namespace allot::store
