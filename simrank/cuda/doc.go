// Package cuda runs SimRank on an NVIDIA GPU. Pass the result of [Open] as
// simrank.Options.Backend.
//
// It needs the build tag cuda, cgo, the NVIDIA driver and CUDA's headers;
// docs/gpu.md gives the commands. Without the tag nothing links CUDA, and Open
// returns [ErrUnavailable].
package cuda

import "errors"

// ErrUnavailable is wrapped by every error from [Open], so that a caller can
// fall back on the CPU.
var ErrUnavailable = errors.New("cuda: no GPU backend")
