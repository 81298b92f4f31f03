#pragma once

struct Traced {
    uint32_t rows, pitch, columns, bytes, least, most;
};
