package service

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"

	"lbs/api/convert"
	"lbs/api/lbsv1"
	"lbs/grid/datum"
	"lbs/index"
	"lbs/index/resource"
	"lbs/internal/base/fold"
	"lbs/internal/layout/mask"
)

// maxTagChanges is how many tags one update may add, and how many it may remove.
const maxTagChanges = 100

// update is what a request does to each of its resources.
type update struct {
	mask  mask.Mask
	datum datum.Datum
	// hidden attributes change only if the mask or the resource names them.
	hidden resource.Private
}

// UpdateResources decides each change as it is logged, from the resource's state
// at that point of the log. So it loses no write, whichever server took it.
func (c *Catalogue) UpdateResources(ctx context.Context, request *lbsv1.UpdateResourcesRequest) (*lbsv1.UpdateResourcesResponse, error) {
	u, err := newUpdate(request)
	if err != nil {
		return nil, err
	}
	u.hidden = hiddenFrom(ctx, c.Index)
	if len(request.Resources) > index.MaxBatch {
		return nil, resource.Invalid("resources", "has %d items; the limit is %d", len(request.Resources), index.MaxBatch)
	}
	var (
		edits    []index.Edit
		response lbsv1.UpdateResourcesResponse
	)
	for i, message := range request.Resources {
		given, err := u.read(message)
		if err != nil {
			return nil, resource.Within(fmt.Sprintf("resources[%d]", i), err)
		}
		edits = append(edits, index.Edit{ID: given.ID, Sets: u.mask, Apply: func(current *resource.Resource) (*resource.Resource, error) {
			return u.apply(current, &given)
		}})
		response.Ids = append(response.Ids, given.ID)
	}
	writer, err := c.ifMatch(request.Resources, response.Ids)
	if err != nil {
		return nil, err
	}
	return &response, writer.Update(ctx, edits...)
}

func newUpdate(request *lbsv1.UpdateResourcesRequest) (u *update, err error) {
	u = new(update)
	if u.datum, err = convert.Datum(request.Datum); err != nil {
		return nil, err
	}
	if u.mask, err = mask.Parse(request.UpdateMask); err != nil {
		return nil, err
	}
	switch tags := max(len(request.AddTags), len(request.RemoveTags)); {
	case u.mask.IsEmpty() && tags == 0:
		return nil, resource.Invalid("update_mask", `is required: name the fields to change, as in "price,attributes.stars"`)
	case tags > maxTagChanges:
		return nil, resource.Invalid("tags", "add_tags and remove_tags may each have %d items, not %d", maxTagChanges, tags)
	}
	u.mask.AddedTags = request.AddTags
	u.mask.RemovedTags = request.RemoveTags
	removed := map[string]bool{}
	for _, tag := range request.RemoveTags {
		removed[fold.Key(tag)] = true
	}
	for _, tag := range request.AddTags {
		if key := fold.Key(tag); key == "" || removed[key] {
			return nil, resource.Invalid("add_tags", "%.60q is empty, or is in remove_tags too", tag)
		}
	}
	return u, nil
}

// read returns the new values of one resource.
func (u *update) read(message *lbsv1.Resource) (resource.Resource, error) {
	switch {
	case message.GetId() == "":
		return resource.Resource{}, resource.Invalid("id", "is required")
	case u.mask.Has(mask.Available) && message.Available == nil:
		// To take its absence for true would restock by accident.
		return resource.Resource{}, resource.Invalid("available", "is required, since update_mask names it")
	case !u.mask.Has(mask.Position):
		message = anywhere(message)
	}
	given, err := convert.Resource(message, u.datum)
	if err != nil {
		return given, err
	}
	return given, given.Validate()
}

// anywhere gives a position to a resource whose own does not count, so that it can be read.
func anywhere(message *lbsv1.Resource) *lbsv1.Resource {
	placed := proto.CloneOf(message)
	placed.Lat, placed.Lon = new(0.0), new(0.0)
	return placed
}

func (u *update) apply(current, given *resource.Resource) (*resource.Resource, error) {
	if current == nil {
		return nil, fmt.Errorf("%w: %q", index.ErrNotFound, given.ID)
	}
	next := u.mask.Apply(current, given)
	if !u.mask.Has(mask.Attributes) || len(u.hidden) == 0 {
		return &next, nil
	}
	// Those that the mask names one by one are cleared after all, if the resource lacks them.
	named := mask.Mask{Attributes: u.mask.Attributes}
	return new(named.Apply(u.hidden.Keep(current, &next), given)), nil
}
