package field

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"math"
	"slices"

	"lbs/internal/base/fold"
	"lbs/internal/layout/record"
	"lbs/internal/layout/summary"
)

// Source returns that of the field's column in a summary, or nil for a field such
// as the name, whose values seldom repeat. Its keys are NumberKey's or TextKey's.
func (f Field) Source() *summary.Source {
	switch {
	case f.Kind == Number:
		return summary.NewSource(f.Name, f.Name, f.addNumber)
	case f.Kind == Tags:
		return summary.NewSource(f.Name, f.Name, f.addTags)
	case f.Kind == Attribute || f.Name == Category:
		return summary.NewSource(f.Name, f.Name, f.addText)
	}
	return nil
}

func (f *Field) addNumber(row *summary.Row) {
	if number := f.number(row.Record); !math.IsNaN(number) {
		row.Add(NumberKey(number), nil)
	}
}

func (f *Field) addText(row *summary.Row) {
	if text := f.text(row.Record); text != nil {
		row.Add(f.TextKey(text, &row.Steps), text)
	}
}

// addTags adds each tag once, in the plainest of the spellings that the record has.
func (f *Field) addTags(row *summary.Row) {
	type keyedTag struct {
		key  uint32
		text []byte
	}
	var buffer [8]keyedTag
	tags := buffer[:0]
	row.Record.AnyTag(func(text []byte) bool {
		tags = append(tags, keyedTag{f.TextKey(text, &row.Steps), text})
		return false
	})
	compare := func(a, b keyedTag) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return bytes.Compare(fold.Append(nil, a.text), fold.Append(nil, b.text))
	}
	slices.SortFunc(tags, func(a, b keyedTag) int { return cmp.Or(compare(a, b), CompareSpellings(a.text, b.text)) })
	for _, tag := range slices.CompactFunc(tags, func(a, b keyedTag) bool { return compare(a, b) == 0 }) {
		row.Add(tag.key, tag.text)
	}
}

const (
	signBit = 1 << 31
	// Texts have the keys above those of all numbers, which a float32 leaves for NaNs.
	firstTextKey = 0xff800001
)

var keySeed = maphash.MakeSeed()

// NumberKey returns a key that never falls as the number grows.
func NumberKey(number float64) uint32 {
	// Adding zero turns -0 into 0.
	key := math.Float32bits(float32(max(-math.MaxFloat32, min(number, math.MaxFloat32))) + 0)
	if key&signBit != 0 {
		return ^key
	}
	return key | signBit
}

// TextKey returns a key that the values which = finds equal share. That of an attribute
// which reads as a number is the number's. It adds its work to steps.
func (f *Field) TextKey(text []byte, steps *int) uint32 {
	if f.Kind != Attribute {
		text = bytes.TrimSpace(text)
	}
	var buffer [fold.ShortBytes]byte
	folded := fold.AppendCounting(buffer[:0], text, steps)
	if f.Kind == Attribute {
		if number := record.ParseNumber(folded); !math.IsNaN(number) {
			return NumberKey(number)
		}
	}
	return firstTextKey + uint32(maphash.Bytes(keySeed, folded)%(math.MaxUint32-firstTextKey))
}
