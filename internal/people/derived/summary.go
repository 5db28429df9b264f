package derived

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"lbs/internal/base/wire"
	"lbs/internal/layout/head"
)

// Summary describes the people of a generation. The manifest holds it as JSON.
type Summary struct {
	// Run wrote the newest layer. It is 0 if no refresh has had anything to learn from.
	Run uint32 `json:"run"`
	// Format is that of the rows.
	Format int `json:"format,omitempty"`
	// Version is the journal's when that run began, and Erasures are those noted by then.
	Version  uint64   `json:"version"`
	Erasures []string `json:"erasures,omitempty"`
	// OwnerBits is how many bits of an id's key choose its page.
	OwnerBits int `json:"owner_bits"`
	// Earlier are the layers below Run's, newest first.
	Earlier []LayerID `json:"earlier,omitempty"`
	// DemandRun wrote the demand map, if Run did not.
	DemandRun uint32 `json:"demand_run,omitempty"`
	// Reworked counts the entries in the layers above the lowest, and Changed those new or erased since the model was fitted.
	Reworked int `json:"reworked,omitempty"`
	Changed  int `json:"changed,omitempty"`
	// Rules is a hash of the settings that the rows follow.
	Rules uint64 `json:"rules,omitempty"`
	// Resources is the size that the catalogue had.
	Resources int `json:"resources"`
	// DistanceWeight is the setting that the run found.
	DistanceWeight *float64 `json:"distance_weight,omitempty"`

	Counts
	Oldest time.Time `json:"oldest,omitzero"`
	Newest time.Time `json:"newest,omitzero"`
	// Examples is how many choices training had, and Fitted whether it beat the default weights.
	Examples int  `json:"examples"`
	Fitted   bool `json:"fitted"`
}

// LayerID names a layer.
type LayerID struct {
	Run       uint32 `json:"run"`
	OwnerBits int    `json:"owner_bits"`
}

// Layers returns every layer, newest first.
func (s *Summary) Layers() []LayerID {
	if s.Run == 0 {
		return nil
	}
	return append([]LayerID{{s.Run, s.OwnerBits}}, s.Earlier...)
}

// Outdated reports whether there are rows, and in an earlier format. An upgrade
// learns them again, and reads only whose each id is, so that people keep their ids.
func (s *Summary) Outdated() bool { return s.Run != 0 && s.Format < head.Format }

// Counts say how much a refresh found.
type Counts struct {
	Events    int `json:"events"`
	Tags      int `json:"tags"`
	People    int `json:"people"`
	Sessions  int `json:"sessions"`
	Bots      int `json:"bots"`
	SharedIDs int `json:"shared_ids"`
	// Unplaced are events whose resource is not in the catalogue.
	Unplaced int `json:"unplaced"`
}

// Add adds other's counts to c's.
func (c *Counts) Add(other Counts) {
	for i, field := range c.fields() {
		*field += *other.fields()[i]
	}
}

// Subtract takes other's counts from c's.
func (c *Counts) Subtract(other Counts) {
	for i, field := range c.fields() {
		*field -= *other.fields()[i]
	}
}

// Entries returns the events and the tags together.
func (c *Counts) Entries() int { return c.Events + c.Tags }

func (c *Counts) fields() [7]*int {
	return [...]*int{&c.Events, &c.Tags, &c.People, &c.Sessions, &c.Bots, &c.SharedIDs, &c.Unplaced}
}

const maxOwnerBits = 28

// ParseSummary reads a manifest's People, which is empty before the first event.
func ParseSummary(data []byte) (Summary, error) {
	var s Summary
	if len(data) == 0 {
		return s, nil
	}
	damaged := func(l LayerID) bool { return l.OwnerBits < 0 || l.OwnerBits > maxOwnerBits }
	if err := json.Unmarshal(data, &s); err != nil || slices.ContainsFunc(s.Layers(), damaged) {
		return Summary{}, fmt.Errorf("the summary of people: %w", wire.ErrCorrupt)
	}
	return s, nil
}
