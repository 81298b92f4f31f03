// tiletune's own ACL: the runtime calls that a program makes around its launches.
#pragma once

#include "acl_base.h"
#include "acl_mdl.h"
#include "acl_rt.h"
