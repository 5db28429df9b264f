package service

import (
	"context"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/hours/holiday"
	"lbs/internal/text/meaning"
)

// UpdateCatalogueSettings makes up to three writes. What the later two would refuse is refused before the first.
func (c *Catalogue) UpdateCatalogueSettings(ctx context.Context, request *lbsv1.CatalogueSettings) (*lbsv1.CatalogueSettings, error) {
	if _, err := meaning.ParseSynonyms(request.GetSynonyms()); err != nil {
		return nil, resource.Invalid("synonyms", "%v", err)
	}
	days, err := holidaysOf(request.Holidays)
	if err != nil {
		return nil, err
	}
	settings, err := c.Index.UpdateSettings(ctx, index.Settings{
		SearchAttributes: namesOf(request.SearchAttributes), PrivateAttributes: namesOf(request.PrivateAttributes),
		PrivateCategories: namesOf(request.PrivateCategories), JoinSources: namesOf(request.JoinSources),
	})
	if err != nil {
		return nil, err
	}
	synonyms, err := c.updateSynonyms(ctx, request.Synonyms)
	if err != nil {
		return nil, err
	}
	holidays, err := c.updateHolidays(ctx, days)
	if err != nil {
		return nil, err
	}
	return &lbsv1.CatalogueSettings{
		Holidays:          holidays,
		Synonyms:          &synonyms,
		SearchAttributes:  &lbsv1.AttributeNames{Names: settings.SearchAttributes},
		PrivateAttributes: &lbsv1.AttributeNames{Names: settings.PrivateAttributes},
		PrivateCategories: &lbsv1.AttributeNames{Names: settings.PrivateCategories},
		JoinSources:       &lbsv1.AttributeNames{Names: settings.JoinSources},
	}, nil
}

// updateSynonyms leaves them alone if the file is absent. It returns the file that holds.
func (c *Catalogue) updateSynonyms(ctx context.Context, file *string) (string, error) {
	if file != nil {
		if err := c.Index.SetSynonyms(ctx, *file); err != nil {
			return "", err
		}
	}
	return c.Index.Synonyms(ctx)
}

// holidaysOf is nil only for a list that is absent.
func holidaysOf(list *lbsv1.Holidays) ([]index.Holiday, error) {
	if list == nil {
		return nil, nil
	}
	days := make([]index.Holiday, len(list.Days))
	for i, day := range list.Days {
		days[i] = index.Holiday{Place: day.Place, Date: day.Date, Kind: holiday.Kind(day.Kind)}
	}
	return days, index.CheckHolidays(days)
}

// updateHolidays leaves them alone if days is nil. It returns those that hold.
func (c *Catalogue) updateHolidays(ctx context.Context, days []index.Holiday) (*lbsv1.Holidays, error) {
	if days != nil {
		if err := c.Index.SetHolidays(ctx, days); err != nil {
			return nil, err
		}
	}
	table, err := c.Index.Holidays(ctx)
	if err != nil {
		return nil, err
	}
	return convert.Holidays(table.Corrections), nil
}

// namesOf is nil only for a list that is absent, which leaves its setting alone.
func namesOf(list *lbsv1.AttributeNames) []string {
	if list == nil {
		return nil
	}
	return append([]string{}, list.Names...)
}
