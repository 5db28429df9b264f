// Package resource defines what lbs finds: a hotel, a sight, a restaurant.
package resource

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"lbs/grid"
	"lbs/grid/shape"
)

// Limits on one resource.
const (
	MaxIDBytes       = 256
	MaxCategoryBytes = 256
	MaxTextBytes     = 64 << 10 // of its name, tags and attributes together
	MaxReachM        = 1_000_000
)

// Resource is one place in the catalogue.
type Resource struct {
	ID          string
	Name        string
	Category    string     // stored trimmed, like each tag, and matched without regard to case
	Position    grid.Point // WGS-84
	Rating      *float64   // nil when unrated
	RatingCount int32
	Price       *float64 // nil when unknown
	Tags        []string
	Unavailable bool      // sold out: kept, but in no answer
	ExpiresAt   time.Time // in no answer from then on; zero for never
	Attributes  map[string]string
	// Area, from shape.ParseArea, and ReachM, a radius in metres, are what it covers. Either may be nil.
	Area   shape.Area
	ReachM *float64
	// Popularity is how many distinct people chose it. Refresh sets it, and
	// writes ignore it.
	Popularity int32
	// SameAs has the ids of the other records of its place, the most trusted first. Only answers have it, and writes ignore it.
	SameAs []string
}

// FieldError says which field of a request or record is unusable.
type FieldError struct{ Field, Reason string }

func (e *FieldError) Error() string { return e.Field + ": " + e.Reason }

// Invalid returns a *FieldError.
func Invalid(field, format string, args ...any) error {
	return &FieldError{Field: field, Reason: fmt.Sprintf(format, args...)}
}

// Within returns a bad field's error under the name of the field around it.
func Within(outer string, err error) error {
	if inner, ok := errors.AsType[*FieldError](err); ok {
		return &FieldError{Field: outer + "." + inner.Field, Reason: inner.Reason}
	}
	return err
}

// Validate returns a *FieldError if r cannot be stored.
func (r *Resource) Validate() error {
	switch {
	case r.ID == "":
		return Invalid("id", "is required")
	case r.RatingCount < 0:
		return Invalid("rating_count", "%d is negative", r.RatingCount)
	case !r.ExpiresAt.IsZero() && (r.ExpiresAt.UTC().Year() < 1 || r.ExpiresAt.UTC().Year() > 9999):
		return Invalid("expires_at", "is outside the years 1 to 9999")
	case r.ReachM != nil && !(*r.ReachM >= 0 && *r.ReachM <= MaxReachM):
		return Invalid("reach_m", "%v is outside 0 to %d metres", *r.ReachM, MaxReachM)
	case r.Area.Check() != nil || len(r.Area.Polygons()) < len(r.Area):
		return Invalid("area", "is not from shape.ParseArea")
	}
	return cmp.Or(
		checkKey("id", r.ID, MaxIDBytes),
		checkKey("category", strings.TrimSpace(r.Category), MaxCategoryBytes),
		checkAmount("rating", r.Rating),
		checkAmount("price", r.Price),
		r.checkText(),
	)
}

func checkKey(field, key string, limit int) error { //nolint:unparam // each field has a limit of its own
	switch {
	case len(key) > limit:
		return Invalid(field, "is %d bytes long; the limit is %d", len(key), limit)
	case !utf8.ValidString(key):
		return Invalid(field, "is not UTF-8")
	case strings.ContainsFunc(key, unicode.IsControl):
		return Invalid(field, "%q holds a control character", key)
	}
	return nil
}

func checkAmount(field string, amount *float64) error {
	if amount != nil && (math.IsNaN(*amount) || math.IsInf(*amount, 0) || *amount < 0) {
		return Invalid(field, "%v is not a finite number of zero or more", *amount)
	}
	return nil
}

func (r *Resource) checkText() error {
	size := 0
	check := func(field, text string) error {
		// Each piece counts a byte more, so that empty ones are limited too.
		size += len(text) + 1
		if size > MaxTextBytes {
			return Invalid(field, "takes the name, tags and attributes past the limit of %d bytes", MaxTextBytes)
		}
		if !utf8.ValidString(text) {
			return Invalid(field, "is not UTF-8")
		}
		return nil
	}
	err := check("name", r.Name)
	for _, tag := range r.Tags {
		if err != nil {
			return err
		}
		err = check("tags", tag)
	}
	for name, value := range r.Attributes {
		if err != nil {
			return err
		}
		err = cmp.Or(check("attributes", name), check("attributes", value))
	}
	return err
}

// DeriveID returns the id of a resource that came without one. The same name
// and position always give the same id, so a file can be imported again.
func DeriveID(name string, position grid.Point) string {
	sum := sha256.Sum256([]byte(position.String() + "," + name))
	return hex.EncodeToString(sum[:10])
}
