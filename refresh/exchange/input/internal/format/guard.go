package format

import "fmt"

// guarded opens a binary format, whose library may panic on damaged bytes.
func guarded(open func() (*Source, error)) (source *Source, err error) {
	defer asDamage(&err)
	if source, err = open(); err != nil {
		return nil, err
	}
	next := source.Next
	source.Next = func() (record *Record, err error) {
		defer asDamage(&err)
		return next()
	}
	return source, nil
}

func asDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
}
