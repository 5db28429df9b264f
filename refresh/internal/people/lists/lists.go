// Package lists keeps many short lists end to end in one slice, which takes far less memory than a slice for each.
package lists

import "iter"

// ByNumber is a list of values for each number from 0. The zero value has no lists.
type ByNumber[T any] struct {
	starts []int32
	values []T
}

// Group collects what each yields under n numbers. It calls each twice.
func Group[T any](n int, each func(yield func(int32, T))) ByNumber[T] {
	l := ByNumber[T]{starts: make([]int32, n+2)}
	each(func(i int32, _ T) { l.starts[i+2]++ })
	for i := 2; i < len(l.starts); i++ {
		l.starts[i] += l.starts[i-1]
	}
	l.values = make([]T, l.starts[n+1])
	each(func(i int32, value T) {
		l.values[l.starts[i+1]] = value
		l.starts[i+1]++
	})
	return l
}

// Push adds the list of the next number.
func (l *ByNumber[T]) Push(values []T) {
	if l.starts == nil {
		l.starts = []int32{0}
	}
	l.values = append(l.values, values...)
	l.starts = append(l.starts, int32(len(l.values)))
}

// Of returns a number's list.
func (l *ByNumber[T]) Of(i int32) []T { return l.Span(i, i+1) }

// Span returns the lists of the numbers from one up to another, end to end.
func (l *ByNumber[T]) Span(from, to int32) []T {
	return l.values[l.starts[from]:l.starts[to]:l.starts[to]]
}

// Runs yields each run of neighbours that have the same key.
func Runs[T any, K comparable](values []T, key func(T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for rest := values; len(rest) > 0; {
			first := key(rest[0])
			n := 1
			for n < len(rest) && key(rest[n]) == first {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}
