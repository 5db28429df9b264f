package record

import "bytes"

// SameTexts reports whether two records differ at most in their positions, availability, expiry and numbers.
func (r Record) SameTexts(other Record) bool {
	return bytes.Equal(seek(r.Alone()[fixedBytes:], tagID), seek(other.Alone()[fixedBytes:], tagID))
}

// AttributeMissingFrom returns the name of the first attribute of r that another record lacks.
func (r Record) AttributeMissingFrom(other Record) (name []byte, missing bool) {
	// Both have their attributes in the order of their names.
	others := seek(other[fixedBytes:], tagAttribute)
	missing = r.AnyAttribute(func(wanted, _ []byte) bool {
		name = wanted
		for len(others) > 0 && others[0] == tagAttribute {
			var entry []byte
			entry, others = take(others)
			if bytes.Equal(find(entry, tagKey), wanted) {
				return false
			}
		}
		return true
	})
	return name, missing
}

// Differences returns two records without the optional fields that are the same
// in both. Their tags count as one field, and so do their attributes.
func Differences(a, b Record) (ofA, ofB Record) {
	const usualBytes = 48 // a few numbers
	ofA = append(make(Record, 0, usualBytes), a[:fixedBytes]...)
	ofB = append(make(Record, 0, usualBytes), b[:fixedBytes]...)
	restA, restB := []byte(a.Alone()[fixedBytes:]), []byte(b.Alone()[fixedBytes:])
	for len(restA) > 0 && len(restB) > 0 {
		if bytes.Equal(restA, restB) {
			return ofA, ofB
		}
		tag := min(firstTag(restA), firstTag(restB))
		nextA, nextB := seek(restA, tag+1), seek(restB, tag+1)
		fieldA, fieldB := restA[:len(restA)-len(nextA)], restB[:len(restB)-len(nextB)]
		if !bytes.Equal(fieldA, fieldB) {
			ofA = append(ofA, fieldA...)
			ofB = append(ofB, fieldB...)
		}
		restA, restB = nextA, nextB
	}
	return append(ofA, restA...), append(ofB, restB...)
}

// Texts returns the bytes of the category, the name and the attributes. While
// they stay the same, so does all that the search box knows of a resource.
func (r Record) Texts() []byte { return seek(r.Alone()[fixedBytes:], tagCategory) }
