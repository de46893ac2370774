// NVRTC has printf() built in, but lacks this header.
#pragma once
