// ACL's capture of a stream's tasks, to be run later and more than once.
#pragma once

#include "acl_base.h"

enum aclmdlRICaptureMode {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL,
    ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL,
    ACL_MODEL_RI_CAPTURE_MODE_RELAXED,
};

TILETUNE_ACL(aclmdlRICaptureBegin, (aclrtStream stream, aclmdlRICaptureMode), stream)
TILETUNE_ACL(aclmdlRICaptureEnd, (aclrtStream stream, aclmdlRI* place), stream, place)
TILETUNE_ACL(aclmdlRIExecuteAsync, (aclmdlRI model, aclrtStream stream), model, stream)
TILETUNE_ACL(aclmdlRIDestroy, (aclmdlRI model), model)
TILETUNE_ACL(aclmdlRIDebugJsonPrint, (aclmdlRI, const char*, uint32_t))
