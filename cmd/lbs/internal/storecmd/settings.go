package storecmd

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/cmd/lbs/internal/present"
	"lbs/cmd/lbs/internal/target"
	"lbs/cmd/lbs/internal/units"
	"lbs/internal/hours/holiday"
	"lbs/internal/people/journal"
	"lbs/internal/text/meaning"
	"lbs/refresh/exchange/input"
)

// Settings is lbs settings.
type Settings struct {
	target.Flags
	SessionGap  *time.Duration  `placeholder:"DURATION" help:"The longest pause within a session (at first 20m)."`
	MaxAccounts *int32          `placeholder:"N" help:"The most accounts that an id may touch and still link them (at first 10)."`
	Retention   *units.Duration `placeholder:"DURATION" help:"How long to keep events, as in 90d (at first 0, for ever)."`
	Timezone    *string         `placeholder:"NAME" env:"LBS_SETTINGS_TIMEZONE" sectiononly:"" help:"The zone of active hours and of days (at first UTC)."`

	MinPeople      *int32   `placeholder:"N" help:"The fewest people that anything learned from others may rest on (at first 3)."`
	MaxGuests      *int32   `placeholder:"N" help:"The most that ids sent with no user token add to a place's popularity (at first 5)."`
	DistanceWeight *float64 `placeholder:"X" help:"How much distance matters in personal results, from 0 to 10 (at first 1)."`

	SearchAttributes  *string `placeholder:"NAME,…" help:"More attributes for the search box to look in, from the next refresh. An empty list clears them."`
	PrivateAttributes *string `placeholder:"NAME,…" help:"Attributes to keep from app keys. An empty list clears them."`
	JoinSources       *string `placeholder:"NAME,…" help:"Sources whose records are joined into places from the next refresh, the most trusted first. An empty list parts them all."`
	PrivateCategories *string `placeholder:"NAME,…" help:"Categories to hide from app keys altogether, such as couriers. An empty list clears them."`
	Synonyms          string  `placeholder:"FILE" help:"Terms that mean the same in the search box, a line for each group with commas between, in place of the last file."`
	Holidays          string  `placeholder:"FILE" help:"Public holidays to add or correct, in place of the last file: columns country, date, and perhaps region and type."`
}

// Run runs the command.
func (c *Settings) Run(ctx context.Context) error {
	people := &lbsv1.PeopleSettings{
		SessionGap: convert.Duration(c.SessionGap), MaxAccounts: c.MaxAccounts, Retention: convert.Duration((*time.Duration)(c.Retention)), Timezone: c.Timezone,
		MinPeople: c.MinPeople, MaxGuests: c.MaxGuests, DistanceWeight: c.DistanceWeight,
	}
	// The catalogue's settings are stored first, and must not stay if these are refused.
	trial := journal.DefaultSettings()
	convert.ApplySettings(people, &trial)
	if err := trial.Validate(); err != nil {
		return err
	}
	catalogue := &lbsv1.CatalogueSettings{
		SearchAttributes: attributeNames(c.SearchAttributes), PrivateAttributes: attributeNames(c.PrivateAttributes),
		PrivateCategories: attributeNames(c.PrivateCategories),
		JoinSources:       attributeNames(c.JoinSources),
	}
	if c.Synonyms != "" {
		file, err := os.ReadFile(c.Synonyms)
		if err != nil {
			return err
		}
		// The server checks it too, but one that is not UTF-8 could not be sent.
		if _, err := meaning.ParseSynonyms(string(file)); err != nil {
			return fmt.Errorf("%s: %w", c.Synonyms, err)
		}
		catalogue.Synonyms = new(string(file))
	}
	if c.Holidays != "" {
		var days []holiday.Correction
		for row, err := range input.Holidays([]string{c.Holidays}, input.Options{}).All() {
			if err != nil {
				return fmt.Errorf("%w\n--holidays takes no flags for reading: head its columns country,date,type, and write dates as 2027-03-01", err)
			}
			days = append(days, row.Value)
		}
		catalogue.Holidays = convert.Holidays(days)
	}
	c.Writes = proto.Size(catalogue) > 0 || proto.Size(people) > 0
	return c.WithServices(ctx, func(conn grpc.ClientConnInterface) error {
		catalogue, err := lbsv1.NewCatalogueClient(conn).UpdateCatalogueSettings(ctx, catalogue)
		if err != nil {
			return err
		}
		people, err := lbsv1.NewPeopleClient(conn).UpdatePeopleSettings(ctx, people)
		if err != nil {
			return err
		}
		return present.Settings(os.Stdout, people, catalogue)
	})
}

// attributeNames reads a flag's list. It is nil if the flag was not given.
func attributeNames(list *string) *lbsv1.AttributeNames {
	if list == nil {
		return nil
	}
	return &lbsv1.AttributeNames{Names: strings.FieldsFunc(*list, func(r rune) bool { return r == ',' || r == '，' })}
}
