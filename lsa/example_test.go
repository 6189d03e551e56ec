package lsa_test

import (
	"context"
	"fmt"
	"log"

	"github.com/james-bowman/sparse"

	"github.com/semsim/semsim/lsa"
	"github.com/semsim/semsim/similarity/text"
)

func Example() {
	ctx := context.Background()
	corpus, err := text.NewCorpus(ctx, []string{
		"The car has a new engine.",
		"An automobile needs an engine and wheels.",
		"The engine turns the wheels.",
		"Bread is baked from flour.",
		"Cakes need flour and sugar.",
	}, text.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := lsa.Fit(ctx, corpus, lsa.Options{Dimensions: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", model.Score("a car", "an automobile"))
	fmt.Printf("%.1f\n", model.Score("a car", "some bread"))
	for dimension := range model.Dimensions() {
		fmt.Println(dimension, model.TopTerms(dimension, 1)[0].Word)
	}
	// Output:
	// 0.8
	// 0.0
	// 0 engine
	// 1 flour
}

func ExampleModel_Vector() {
	ctx := context.Background()
	corpus, err := text.NewCorpus(ctx, []string{"oak elm", "oak elm", "cod eel"}, text.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := lsa.Fit(ctx, corpus, lsa.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n", model.Vector("oaks, elms and an eel"))
	// Output: [0.87 0.50]
}

func ExampleDecompose() {
	a := sparse.NewDOK(1000, 500)
	a.Set(7, 0, 3)
	a.Set(7, 1, 4)
	a.Set(900, 499, 2)
	space, err := lsa.Decompose(context.Background(), a, lsa.Options{Dimensions: 10})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", space.SingularValues())
	// Output: [5.000 2.000]
}
