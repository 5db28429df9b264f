// Package pagetoken encodes where a page ended. A token is bound to its query:
//
//	base64url of: checksum of the query and the rest(8) | part(1) | time(varint) | cost(8) | id | count | promoted ids… | reading
package pagetoken

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"math"

	"github.com/cespare/xxhash/v2"

	"lbs/internal/base/wire"
)

// Token is all that one page tells the next. The zero Token asks for the first page.
type Token struct {
	// Part is the part of the list in which the page ended, counted from 1.
	Part uint8
	// Last is the page's last result, in the order of that part.
	Last Position
	// Time is the Unix time of the first page, in a list whose order changes with the clock.
	Time int64
	// Reading is how the first page read the query's text, encoded. A write between pages might change that.
	Reading string
	// Promoted has the ids of the results that the first page promoted.
	Promoted []string
}

// MaxPromoted keeps a token short enough for a URL.
const MaxPromoted = 10

// Position is a place in an order.
type Position struct {
	Cost float64
	// ID orders the results of one cost.
	ID string
}

// ErrForeign is the error for any token that Encode did not make for the query.
var ErrForeign = errors.New("is not from this query; change only k between pages")

// Encode returns the token's text for the query with that fingerprint.
func (t *Token) Encode(query uint64) string {
	var buffer [96]byte
	data := binary.LittleEndian.AppendUint64(buffer[:0], query)
	data = append(data, t.Part)
	data = binary.AppendUvarint(data, uint64(t.Time))
	data = binary.LittleEndian.AppendUint64(data, math.Float64bits(t.Last.Cost))
	data = wire.AppendBytes(data, t.Last.ID)
	data = binary.AppendUvarint(data, uint64(len(t.Promoted)))
	for _, id := range t.Promoted {
		data = wire.AppendBytes(data, id)
	}
	data = append(data, t.Reading...)
	binary.LittleEndian.PutUint64(data, xxhash.Sum64(data))
	return base64.RawURLEncoding.EncodeToString(data)
}

// Decode undoes Encode.
func Decode(query uint64, text string) (Token, error) {
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return Token{}, ErrForeign
	}
	r := wire.NewReader(data)
	r.Uint64() // Encoding it again tests the checksum.
	t := Token{Part: r.Byte(), Time: int64(r.Uvarint())}
	t.Last = Position{Cost: math.Float64frombits(r.Uint64()), ID: r.Text()}
	for range min(r.Count(1), MaxPromoted) {
		t.Promoted = append(t.Promoted, r.Text())
	}
	t.Reading = string(r.Rest())
	if t.Encode(query) != text {
		return Token{}, ErrForeign
	}
	return t, nil
}
