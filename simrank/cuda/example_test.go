package cuda_test

import (
	"context"
	"fmt"
	"log"

	"gonum.org/v1/gonum/mat"

	"github.com/semsim/semsim/simrank"
	"github.com/semsim/semsim/simrank/cuda"
)

// This program uses the GPU if it is built with -tags cuda, and the CPU if not.
func Example() {
	var opts simrank.Options
	if gpu, err := cuda.Open(0); err == nil {
		defer func() {
			if err := gpu.Close(); err != nil {
				log.Print(err)
			}
		}()
		opts.Backend = gpu
	}

	// Nodes 1 and 2 share their only neighbour.
	weights := mat.NewSymDense(3, []float64{
		0, 1, 1,
		1, 0, 0,
		1, 0, 0,
	})
	scores, err := simrank.Solve(context.Background(), weights, opts)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Printf("%.2f\n", scores.At(1, 2))
	// Output: 0.50
}
