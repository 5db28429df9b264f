package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"lbs/index/resource"
	"lbs/index/store"
	"lbs/internal/base/wire"
	"lbs/internal/people/ranking"
)

const settingsRow = "people.settings"

// Settings govern what refresh makes of the journal. They are kept in the
// store, so that every server, cron job and cluster task follows the same ones.
type Settings struct {
	// SessionGap is the longest pause within a session.
	SessionGap time.Duration `json:"session_gap"`
	// MaxAccounts is the most accounts of one kind that an id may touch and still link them.
	MaxAccounts int `json:"max_accounts"`
	// Retention is how long events are kept. Zero is for ever.
	Retention time.Duration `json:"retention"`
	// Timezone is the zone of the active hours in profiles.
	Timezone string `json:"timezone"`
	// MinPeople is the fewest distinct people that anything learned from others may rest on, popularity aside.
	MinPeople int `json:"min_people"`
	// MaxGuests is the most that ids which nothing vouches for together add to a place's popularity.
	MaxGuests int `json:"max_guests"`
	// DistanceWeight is how much distance matters in personal results. At 1, it is as much as the logs show.
	DistanceWeight float64 `json:"distance_weight"`
}

// DefaultSettings returns those of a new store.
func DefaultSettings() Settings {
	return Settings{SessionGap: 20 * time.Minute, MaxAccounts: 10, Timezone: "UTC", MinPeople: 3, MaxGuests: 5, DistanceWeight: 1}
}

// maxMaxAccounts bounds the work of counting an id's accounts.
const maxMaxAccounts = 1000

// Validate names a setting that is out of its range.
func (s Settings) Validate() error {
	_, err := time.LoadLocation(s.Timezone)
	switch {
	case s.SessionGap < time.Second:
		return resource.Invalid("session_gap", "%v is under a second", s.SessionGap)
	case s.MaxAccounts < 1 || s.MaxAccounts > maxMaxAccounts:
		return resource.Invalid("max_accounts", "%d is outside 1 to %d", s.MaxAccounts, maxMaxAccounts)
	case s.Retention != 0 && s.Retention < 24*time.Hour:
		return resource.Invalid("retention", "%v is under a day; 0 keeps events for ever", s.Retention)
	case s.MinPeople < 1:
		return resource.Invalid("min_people", "%d is under 1", s.MinPeople)
	case s.MaxGuests < 0:
		return resource.Invalid("max_guests", "%d is under 0", s.MaxGuests)
	case err != nil || s.Timezone == "Local":
		return resource.Invalid("timezone", "%q is not a zone such as Asia/Shanghai", s.Timezone)
	}
	return ranking.CheckDistanceWeight(s.DistanceWeight)
}

// Settings returns the stored settings, or the defaults.
func (j *Journal) Settings(ctx context.Context) (Settings, error) {
	settings := DefaultSettings()
	row, err := j.store.Get(ctx, store.Meta, settingsRow, store.Only("v"))
	if err != nil || len(row.Columns) == 0 {
		return settings, err
	}
	if err := json.Unmarshal(row.Value("v"), &settings); err != nil {
		return settings, fmt.Errorf("the settings for people: %w: %w", wire.ErrCorrupt, err)
	}
	return settings, nil
}

// Configure stores what edit makes of the settings, and returns that.
func (j *Journal) Configure(ctx context.Context, edit func(*Settings)) (Settings, error) {
	old, err := j.Settings(ctx)
	settings := old
	edit(&settings)
	if err != nil || settings == old {
		return settings, err
	}
	value, err := json.Marshal(settings)
	if err := cmp.Or(settings.Validate(), err); err != nil {
		return old, err
	}
	err = j.store.Put(ctx, store.Meta, store.Row{Key: settingsRow, Columns: []store.Column{{Name: "v", Value: value}}})
	return settings, cmp.Or(err, j.announce(ctx, []uint32{noticeOther}))
}
