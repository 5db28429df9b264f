package search

import "lbs/internal/base/costheap"

// queue yields what a search has yet to look at, lowest possible cost first. Its zero value is empty.
type queue[T any] struct {
	// heap orders the numbers of the items.
	heap  costheap.Heap
	items []T
}

func (q *queue[T]) push(leastCost float64, item T) {
	q.heap.Push(leastCost, len(q.items))
	q.items = append(q.items, item)
}

func (q *queue[T]) pop() *T { return &q.items[q.heap.Pop()] }

// leastCost returns that of the next item, or infinity if there is none.
func (q *queue[T]) leastCost() float64 { return q.heap.Lowest() }

// hasWithin reports whether the next item may cost no more than a limit.
func (q *queue[T]) hasWithin(limit float64) bool { return q.heap.Len() > 0 && q.heap.Lowest() <= limit }

// reset empties q and keeps its memory.
func (q *queue[T]) reset() {
	q.heap.Reset()
	q.items = emptied(q.items)
}
