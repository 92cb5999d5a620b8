// Tensors, the tape and every op: the part of the public API that needs no RDKit.
#pragma once

#include "molweave/core/elementwise.h"
#include "molweave/core/error.h"
#include "molweave/core/gradient_check.h"
#include "molweave/core/graph_batch.h"
#include "molweave/core/matmul.h"
#include "molweave/core/random.h"
#include "molweave/core/reduce.h"
#include "molweave/core/runtime.h"
#include "molweave/core/segment_ops.h"
#include "molweave/core/segments.h"
#include "molweave/core/shaping.h"
#include "molweave/core/tape.h"
#include "molweave/core/tensor.h"
