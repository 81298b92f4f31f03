add_modules_sources(OPTYPE column_sum ACLNNTYPE aclnn DEPENDENCIES splitting)
