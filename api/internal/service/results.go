package service

import (
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"lbs/grid/datum"
	"lbs/index"
	"lbs/internal/layout/record"
)

// Field numbers from search.proto.
const (
	nearbyResultsField    = 1
	shortlistResultsField = 2

	resultResourceField   = 1
	resultDistanceField   = 2
	resultScoreField      = 3
	resultReasonField     = 4
	resultAlongRouteField = 5
	resultOffRouteField   = 6
	resultStayPriceField  = 7
	resultOpenUntilField  = 8
	resultNameField       = 9
	resultMatchesField    = 10
	resultPromotedField   = 11
	resultRoomField       = 15
	resultLocalUntilField = 20

	resourceAreaField = 15

	matchFieldField = 1
	matchStartField = 2
	matchEndField   = 3

	timestampSecondsField = 1
)

// lastTimestampYear is the last that a Timestamp can hold.
const lastTimestampYear = 9999

// display is how a caller wants resources shown.
type display struct {
	datum  datum.Datum
	fields record.Fields
	// languages, if there are any, ask for display names.
	languages []string
}

// setResults fills a repeated Result field of a message that is about to be
// sent. Records are stored as they go on the wire, so they are copied, not
// decoded and encoded again. The bytes ride as the message's unknown fields,
// which the receiver reads as the real one; this process cannot.
func setResults(message proto.Message, field protowire.Number, results []index.Result, shown display) {
	message.ProtoReflect().SetUnknown(appendResults(nil, field, results, shown))
}

func appendResults(dst []byte, field protowire.Number, results []index.Result, shown display) []byte {
	// A result's numbers and framing take less than this.
	const spareBytes = 48
	size := 0
	for i := range results {
		size += len(results[i].Proto()) + len(results[i].Reason) + len(results[i].Room) + spareBytes
	}
	dst = slices.Grow(dst, size)
	for i := range results {
		dst = shown.appendResult(dst, field, &results[i])
	}
	return dst
}

func (d *display) appendResult(dst []byte, field protowire.Number, result *index.Result) []byte {
	dst, start := openMessage(dst, field)
	dst = d.appendResource(dst, resultResourceField, result.Proto())
	dst = appendDouble(dst, resultDistanceField, result.DistanceM)
	dst = appendDouble(dst, resultScoreField, result.Score)
	dst = appendString(dst, resultReasonField, result.Reason)
	if result.Promoted {
		dst = appendInteger(dst, resultPromotedField, 1)
	}
	if result.OnRoute != nil {
		dst = appendDouble(dst, resultAlongRouteField, result.OnRoute.AlongM)
		dst = appendDouble(dst, resultOffRouteField, result.OnRoute.OffM)
	}
	if result.StayPrice != nil {
		dst = appendDouble(dst, resultStayPriceField, *result.StayPrice)
	}
	dst = appendString(dst, resultRoomField, result.Room)
	if !result.OpenUntil.IsZero() && result.OpenUntil.Year() <= lastTimestampYear {
		dst = appendSeconds(dst, resultOpenUntilField, result.OpenUntil)
		dst = appendLocalTime(dst, resultLocalUntilField, result.OpenUntil)
	}
	if len(d.languages) > 0 {
		dst = appendString(dst, resultNameField, result.DisplayName(d.languages))
	}
	for _, match := range result.Matches {
		dst = appendMatch(dst, match)
	}
	return closeMessage(dst, start)
}

func appendMatch(dst []byte, match index.Highlight) []byte {
	dst, start := openMessage(dst, resultMatchesField)
	dst = appendString(dst, matchFieldField, match.Field)
	dst = appendInteger(dst, matchStartField, match.Start)
	dst = appendInteger(dst, matchEndField, match.End)
	return closeMessage(dst, start)
}

// appendSeconds appends a Timestamp of whole seconds.
func appendSeconds(dst []byte, field protowire.Number, t time.Time) []byte {
	dst, start := openMessage(dst, field)
	dst = protowire.AppendTag(dst, timestampSecondsField, protowire.VarintType)
	dst = protowire.AppendVarint(dst, uint64(t.Unix()))
	return closeMessage(dst, start)
}

// appendLocalTime appends a time as a string in RFC 3339, with its own offset.
func appendLocalTime(dst []byte, field protowire.Number, t time.Time) []byte {
	var buffer [len(time.RFC3339)]byte
	dst = protowire.AppendTag(dst, field, protowire.BytesType)
	return protowire.AppendBytes(dst, t.AppendFormat(buffer[:0], time.RFC3339))
}

func (d *display) appendResource(dst []byte, field protowire.Number, r record.Record) []byte {
	dst, start := openMessage(dst, field)
	switch {
	case d.datum == datum.WGS84:
		dst = d.fields.Append(dst, r)
	case d.fields.All():
		dst = r.AppendAt(dst, d.datum.FromWGS84(r.Position()))
	default:
		dst = d.fields.Append(dst, r.AppendAt(nil, d.datum.FromWGS84(r.Position())))
	}
	if d.fields.NamesArea() {
		dst = appendString(dst, resourceAreaField, r.Area().GeoJSON(d.datum))
	}
	return closeMessage(dst, start)
}

// usualLengthBytes hold the length of a message of 128 bytes to 16 KiB.
const usualLengthBytes = 2

// openMessage begins a field that is a message, and leaves room for its length.
func openMessage(dst []byte, field protowire.Number) (_ []byte, start int) {
	dst = protowire.AppendTag(dst, field, protowire.BytesType)
	dst = append(dst, make([]byte, usualLengthBytes)...)
	return dst, len(dst)
}

// closeMessage writes the length of the message that runs from start to the end.
func closeMessage(dst []byte, start int) []byte {
	var buffer [10]byte
	length := protowire.AppendVarint(buffer[:0], uint64(len(dst)-start))
	return slices.Replace(dst, start-usualLengthBytes, start, length...)
}

func appendDouble(dst []byte, field protowire.Number, value float64) []byte {
	return protowire.AppendFixed64(protowire.AppendTag(dst, field, protowire.Fixed64Type), math.Float64bits(value))
}

func appendInteger(dst []byte, field protowire.Number, value int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, field, protowire.VarintType), uint64(value))
}

// appendString leaves out an empty one.
func appendString(dst []byte, field protowire.Number, value string) []byte {
	if value == "" {
		return dst
	}
	return protowire.AppendString(protowire.AppendTag(dst, field, protowire.BytesType), value)
}
