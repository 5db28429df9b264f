package stage

import "sync"

// Lazy is a value that the first task to need it loads for all, unless the driver has set it.
type Lazy[T any] struct {
	mu    sync.Mutex
	value T
	known bool
}

// Set gives the value, before any task runs.
func (l *Lazy[T]) Set(value T) {
	l.value = value
	l.known = true
}

// Get returns the value. If load fails, the next call tries again.
func (l *Lazy[T]) Get(load func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.known {
		value, err := load()
		if err != nil {
			return value, err
		}
		l.Set(value)
	}
	return l.value, nil
}
