#pragma once

struct Choice {
    int number;
    int faulty;
};
