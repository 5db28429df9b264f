package meaning

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"lbs/grid"
	"lbs/internal/base/wire"
	"lbs/internal/text/lexicon"
	"lbs/internal/text/words"
)

// maxSenses is more than a reading ever has.
const maxSenses = 64

// Append encodes the reading, for a page token:
//
//	open now | famous | sole | anchored | trade | country | brand | ignored | the anchor's id, lat and lon, if any |
//	[ text | fit | kinds | brand | penalty ]…
func (r *Reading) Append(dst []byte) []byte {
	for _, flag := range [...]bool{r.OpenNow, r.Famous, r.Sole, r.Anchor != nil} {
		dst = wire.AppendBool(dst, flag)
	}
	dst = appendKinds(dst, r.Trade)
	dst = wire.AppendBytes(dst, r.Country)
	dst = wire.AppendBytes(dst, r.Brand)
	dst = binary.AppendUvarint(dst, uint64(len(r.Ignored)))
	for _, word := range r.Ignored {
		dst = wire.AppendBytes(dst, word)
	}
	if r.Anchor != nil {
		dst = wire.AppendBytes(dst, r.Anchor.ID)
		dst = wire.AppendFloat64(dst, r.Anchor.Position.Lat())
		dst = wire.AppendFloat64(dst, r.Anchor.Position.Lon())
	}
	for _, s := range r.Senses {
		brand := ""
		if s.Brand != nil {
			brand = s.Brand.Names[0]
		}
		dst = wire.AppendBytes(dst, s.Text)
		dst = append(dst, byte(s.As))
		dst = appendKinds(dst, s.Kinds)
		dst = wire.AppendBytes(dst, brand)
		dst = binary.AppendUvarint(dst, uint64(s.Penalty))
	}
	return dst
}

// Decode undoes Append. A caller can make up a token, so it reports false for whatever Understand could not have given.
func Decode(data []byte) (*Reading, bool) {
	in := wire.NewReader(data)
	r := &Reading{OpenNow: in.Bool(), Famous: in.Bool(), Sole: in.Bool()}
	anchored := in.Bool()
	r.Trade = readKinds(&in)
	r.Country = in.Text()
	r.Brand = in.Text()
	for range min(in.Uvarint(), maxTokens) {
		r.Ignored = append(r.Ignored, in.Text())
	}
	if anchored {
		id := in.Text()
		position, err := grid.NewPoint(in.Float64(), in.Float64())
		if err != nil {
			return nil, false
		}
		r.Anchor = &Anchor{ID: id, Position: position}
	}
	loose := 0
	for in.More() && len(r.Senses) < maxSenses {
		s, ok := decodeSense(&in)
		if s.As <= withoutTypos && s.Text != "" {
			loose++
		}
		if !ok || loose > 1 {
			return nil, false
		}
		r.Senses = append(r.Senses, s)
	}
	return r, string(r.Append(nil)) == string(data) && utf8.ValidString(r.Country+" "+r.Brand+" "+strings.Join(r.Ignored, " "))
}

func decodeSense(in *wire.Reader) (s Sense, ok bool) {
	s.Text = in.Text()
	s.As = Fit(in.Byte())
	s.Kinds = readKinds(in)
	var brand words.Tokens
	brand.Read([]byte(in.Text()))
	s.Brand = lexicon.BrandTyped(&brand, 0, len(brand.List))
	s.Penalty = int(min(in.Uvarint(), Part))
	return s, s.As <= Wholly && utf8.RuneCountInString(s.Text) <= words.MaxLength
}

// appendKinds writes ids, which outlast a change of the table as numbers would not.
func appendKinds(dst []byte, kinds lexicon.Kinds) []byte {
	return wire.AppendBytes(dst, strings.Join(kinds.IDs(), " "))
}

func readKinds(in *wire.Reader) lexicon.Kinds { return lexicon.KindsByID(strings.Fields(in.Text())...) }
