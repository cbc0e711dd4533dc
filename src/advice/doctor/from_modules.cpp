#include "advice/doctor/examination.h"

namespace allot::advice {

void examine_modules(Examination& /*exam*/) {}

}  // namespace allot::advice
