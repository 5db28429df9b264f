package calendar

import (
	"github.com/cespare/xxhash/v2"

	"lbs/grid"
	"lbs/internal/layout/keyed"
)

// Home is where a calendar is kept: at its resource's cell, or in one of two places beyond the cells.
type Home uint32

const (
	// Waiting is the home of nights that came before their resource.
	Waiting Home = 1<<grid.CellBits + iota
	// Nowhere is the home of a calendar that went with its resource. Nothing is stored there.
	Nowhere
)

// KeyOf returns the key of an id's calendar at a home: the home, and then a hash of the id.
func KeyOf(home Home, id []byte) keyed.Key {
	return keyed.NewKey(uint32(home), uint32(xxhash.Sum64(id)))
}

// FirstKey returns the least key at a home.
func (h Home) FirstKey() keyed.Key { return keyed.NewKey(uint32(h), 0) }

// HomeOf returns the home that a key is at.
func HomeOf(key keyed.Key) Home { return Home(key.High()) }

// Page is a page of calendars.
type Page keyed.Page

// Check returns an error unless p is safe to use.
func (p Page) Check() error {
	return keyed.Page(p).Check(func(value []byte) error { return Calendar(value).check() })
}
