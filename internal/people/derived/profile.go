package derived

import (
	"context"
	"encoding/binary"
	"math"
	"strings"
	"time"

	"lbs/index/event"
	"lbs/internal/base/wire"
	"lbs/internal/people/ranking"
)

// HalfLife is the age at which an event or a dated tag counts half.
const HalfLife = ranking.HalfLife * time.Second

// Fade returns what something of an age still counts for.
func Fade(age time.Duration) float64 { return math.Exp2(-float64(max(0, age)) / float64(HalfLife)) }

// Label is one weighted fact about a person.
type Label struct {
	Name   string
	Weight float64
}

// Labels are a person's labels of one dimension, with their weights as of one day.
type Labels struct {
	Dimension string
	// Day counts from 1970, and is 0 for labels with no date.
	Day uint32
	// Derived is set on labels that come from events, whose weights are as of Day's first
	// moment. Reading fades them to the newest event of anyone, so they need no rewriting as that moves.
	Derived bool
	Labels  []Label
}

const (
	secondsPerDay = 24 * 3600
	// derivedBit marks the stored day of labels that were derived, not imported.
	derivedBit = 1 << 31
)

// Midnight returns the first moment of a day.
func Midnight(day uint32) time.Time { return time.Unix(int64(day)*secondsPerDay, 0) }

// DayOf returns the day of a Unix time in microseconds.
func DayOf(micros int64) uint32 { return uint32(micros / 1e6 / secondsPerDay) }

// FadeBy returns what l's weights count for on a later day. What someone is does not fade.
func (l *Labels) FadeBy(day uint32) float64 {
	if l.Day == 0 || l.Dimension == event.Attributes {
		return 1
	}
	return Fade(time.Duration(int64(day)-int64(l.Day)) * secondsPerDay * time.Second)
}

// Labels writes  { name weight(8) }…  Each dimension and day must come once.
func (w *Writer) Labels(ctx context.Context, person PersonID, labels *Labels) error {
	var data []byte
	for _, label := range labels.Labels {
		data = wire.AppendFloat64(wire.AppendBytes(data, label.Name), label.Weight)
	}
	day := labels.Day
	if labels.Derived {
		day |= derivedBit
	}
	column := binary.BigEndian.AppendUint32([]byte(personColumn(person)+labels.Dimension+"\x00"), day)
	return w.addParts(ctx, personKey(w.run, kindProfile, person), string(column), data)
}

func decodeLabels(name string, data []byte) (Labels, error) {
	dimension, day, _ := strings.Cut(name, "\x00")
	if len(day) != 4 {
		return Labels{}, wire.ErrCorrupt
	}
	stored := binary.BigEndian.Uint32([]byte(day))
	labels := Labels{Dimension: dimension, Day: stored &^ derivedBit, Derived: stored&derivedBit != 0}
	r := wire.NewReader(data)
	for r.More() {
		labels.Labels = append(labels.Labels, Label{r.Text(), r.Float64()})
	}
	return labels, r.Err()
}

func (l *Labels) fadeTo(newest time.Time) {
	fade := Fade(newest.Sub(Midnight(l.Day)))
	for i := range l.Labels {
		l.Labels[i].Weight *= fade
	}
	l.Day = DayOf(newest.UnixMicro())
}

// Profile reads a person's labels, by dimension.
func (p Person) Profile(ctx context.Context) (profile []Labels, err error) {
	columns, err := p.columns(ctx, kindProfile)
	if err != nil {
		return nil, err
	}
	err = joinParts(columns, func(_ PersonID, name string, value []byte) error {
		labels, err := decodeLabels(name, value)
		if labels.Derived {
			labels.fadeTo(p.Layer.Newest)
		}
		profile = append(profile, labels)
		return err
	})
	return profile, err
}
