#pragma once

#define IBRIK_VERSION "0.1.0"
