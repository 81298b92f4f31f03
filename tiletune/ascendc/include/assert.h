// The C library's, each time it is included, would take away the assert that takes a message.
#include_next <assert.h>

#if defined(ascendc_assert) && !defined(NDEBUG)
#undef assert
#define assert ascendc_assert
#endif
