package index

import (
	"context"
	"encoding/json"
	"fmt"

	"lbs/index/resource"
	"lbs/internal/hours/holiday"
	"lbs/internal/layout/settingfile"
	"lbs/internal/text/meaning"
)

// Holiday adds a day to the built-in public holidays, or corrects one.
type Holiday = holiday.Correction

// MaxHolidays is how many an operator may give.
const MaxHolidays = 10_000

const holidaysFile = "holidays"

func parseHolidays(content []byte) (*holiday.Table, error) {
	if len(content) == 0 {
		return holiday.BuiltIn(), nil
	}
	var days []Holiday
	err := json.Unmarshal(content, &days)
	return holiday.NewTable(days), err
}

// CheckHolidays returns the error with which SetHolidays would refuse some days.
func CheckHolidays(days []Holiday) error {
	if len(days) > MaxHolidays {
		return resource.Invalid("holidays", "has %d days; the limit is %d", len(days), MaxHolidays)
	}
	for i, day := range days {
		if err := day.Validate(); err != nil {
			return resource.Within(fmt.Sprintf("holidays[%d]", i), err)
		}
	}
	return nil
}

// SetHolidays replaces the days that were last set. Every other index sees them within a second.
func (ix *Index) SetHolidays(ctx context.Context, days []Holiday) error {
	if err := CheckHolidays(days); err != nil {
		return err
	}
	content, err := json.Marshal(days)
	if err != nil {
		return err
	}
	if err := settingfile.Replace(ctx, ix.store, holidaysFile, content); err != nil {
		return err
	}
	return ix.Sync(ctx)
}

// Holidays returns the table by which opening hours are judged.
func (ix *Index) Holidays(ctx context.Context) (*holiday.Table, error) {
	return ix.holidays.Get(ctx, ix.store, ix.catalogue.Current().Settings())
}

const synonymsFile = "synonyms"

func parseSynonyms(file []byte) (*meaning.Synonyms, error) {
	return meaning.ParseSynonyms(string(file))
}

// SetSynonyms replaces the operator's synonyms with those of a file, in which each line has
// terms that mean the same, with commas between them. Every other index sees them within a second.
func (ix *Index) SetSynonyms(ctx context.Context, file string) error {
	if _, err := meaning.ParseSynonyms(file); err != nil {
		return resource.Invalid("synonyms", "%v", err)
	}
	if err := settingfile.Replace(ctx, ix.store, synonymsFile, []byte(file)); err != nil {
		return err
	}
	return ix.Sync(ctx)
}

// Synonyms returns the file that was last set.
func (ix *Index) Synonyms(ctx context.Context) (string, error) {
	synonyms, err := ix.synonyms.Get(ctx, ix.store, ix.catalogue.Current().Settings())
	if err != nil {
		return "", err
	}
	return synonyms.File(), nil
}
