package service

import (
	"context"

	"lbs/api/lbsv1"
	"lbs/index"
)

func (c *Catalogue) UpdateCatalogueSettings(ctx context.Context, request *lbsv1.CatalogueSettings) (*lbsv1.CatalogueSettings, error) {
	settings, err := c.Index.UpdateSettings(ctx, index.Settings{
		SearchAttributes: namesOf(request.SearchAttributes), PrivateAttributes: namesOf(request.PrivateAttributes),
	})
	if err != nil {
		return nil, err
	}
	return &lbsv1.CatalogueSettings{
		SearchAttributes:  &lbsv1.AttributeNames{Names: settings.SearchAttributes},
		PrivateAttributes: &lbsv1.AttributeNames{Names: settings.PrivateAttributes},
	}, nil
}

// namesOf is nil only for a list that is absent, which leaves its setting alone.
func namesOf(list *lbsv1.AttributeNames) []string {
	if list == nil {
		return nil
	}
	return append([]string{}, list.Names...)
}
