package input

import (
	"encoding/json"
	"slices"
	"strings"

	"lbs/index/event"
)

// dialect is what headings mean in one product's exports, and not elsewhere:
// Yelp's stars are a rating, and a hotel's are not.
type dialect struct {
	// signs are sets of headings, any of which marks such an export.
	signs []words
	// fills has the headings, best first, for a field that no column has.
	fills map[field]words
	// overrides has those that alone can hold a field. With none of them it is unset.
	overrides map[field]words
}

func signs(sets ...string) (all []words) {
	for _, set := range sets {
		all = append(all, newWords(set))
	}
	return all
}

var resourceDialects = []dialect{
	{ // Yelp's dataset
		signs: signs("business_id stars review_count"),
		fills: map[field]words{fieldRating: newWords("stars"), fieldAvailable: newWords("is_open")},
	},
	{ // Google Places, new: name is "places/" and the id
		signs:     signs("displayName.text"),
		overrides: map[field]words{fieldName: newWords("displayName.text")},
	},
	{ // Google Places, old: id is no longer the place's
		signs:     signs("place_id geometry.location.lat"),
		overrides: map[field]words{fieldID: newWords("place_id")},
	},
	{ // Baidu: tag is a path of categories, and type only one of three industries
		signs: signs("uid detail_info.tag", "uid tag", "street_id", "classified_poi_tag", "detail_info.classified_poi_tag"),
		fills: map[field]words{fieldCategory: within("detail_info. .", "classified_poi_tag tag")},
	},
	{ // Zomato
		signs: signs("aggregate_rating votes"),
		fills: map[field]words{fieldRatingCount: newWords("votes")},
	},
}

// within lists some headings under each of some prefixes.
func within(prefixes, headings string) (all words) {
	for heading := range strings.FieldsSeq(headings) {
		for prefix := range strings.FieldsSeq(prefixes) {
			all = append(all, fold(prefix+heading))
		}
	}
	return all
}

// What the senders of events commonly call a resource, a page and an amount among an event's own properties.
const (
	properties       = ". properties. event_properties."
	resourceProperty = "resource_id poi_id place_id venue_id hotel_id restaurant_id listing_id business_id item_id product_id"
	pageProperty     = "path page_path pathname url page_url current_url"
	amountProperty   = "revenue total amount"
)

var eventDialects = []dialect{
	{ // Segment and RudderStack: type is only track, page or screen
		signs:     signs("anonymous_id event", "message_id type event"),
		overrides: map[field]words{fieldType: newWords("event_type event")},
	},
	{
		signs: signs("anonymous_id", "message_id type"),
		fills: map[field]words{
			fieldTime:       newWords("original_timestamp sent_at received_at"),
			fieldDeviceID:   newWords("context.device.id"),
			fieldResourceID: within(properties, resourceProperty),
			fieldPage:       within(properties+" context.page.", pageProperty),
			fieldAmount:     within(properties, amountProperty),
			fieldEventID:    newWords("message_id"),
		},
	},
	{ // Google Analytics 4, from BigQuery: see unpackParameters
		signs: signs("user_pseudo_id"),
		fills: map[field]words{
			fieldResourceID: newWords("items"),
			fieldPage:       newWords("event_params"),
			fieldAmount:     newWords("ecommerce.purchase_revenue purchase_revenue"),
		},
	},
	{ // Mixpanel and PostHog: distinct_id is a device's until someone signs in
		signs:     signs("properties.distinct_id properties.$device_id", "distinct_id $device_id"),
		overrides: map[field]words{fieldUserID: within(properties, "$user_id")},
	},
	{
		signs: signs("properties.distinct_id", "distinct_id"),
		fills: map[field]words{
			fieldTime:       newWords("properties.time"),
			fieldUserID:     within(properties, "$user_id distinct_id"),
			fieldDeviceID:   newWords("properties.$device_id"),
			fieldResourceID: within(properties, resourceProperty),
			fieldPage:       within(properties, pageProperty),
			fieldAmount:     within(properties, amountProperty),
			fieldEventID:    within(properties, "$insert_id"),
		},
	},
	{ // Amplitude: event_id counts within a device, and session_id is a time that many people can share
		signs:     signs("amplitude_id", "client_event_time event_type"),
		overrides: map[field]words{fieldEventID: newWords("$insert_id uuid"), fieldSessionID: nil},
		fills: map[field]words{
			fieldTime:       newWords("client_event_time"),
			fieldResourceID: within(properties, resourceProperty),
			fieldPage:       within(properties+" event_properties.[Amplitude]", pageProperty),
			fieldAmount:     within(properties, amountProperty),
		},
	},
	{ // Snowplow
		signs: signs("domain_userid"),
		fills: map[field]words{fieldTime: newWords("derived_tstamp collector_tstamp"), fieldSessionID: newWords("domain_sessionid")},
	},
	{ // Yelp's reviews
		signs: signs("review_id user_id"),
		fills: map[field]words{fieldEventID: newWords("review_id")},
	},
}

func (d *dialect) apply(l *layout, headings []*heading) {
	find := func(word string) int {
		return slices.IndexFunc(headings, func(h *heading) bool { return h.folded == word || h.bare == word })
	}
	shows := func(set words) bool {
		return !slices.ContainsFunc(set, func(word string) bool { return find(word) < 0 })
	}
	if !slices.ContainsFunc(d.signs, shows) {
		return
	}
	offer := func(f field, rank int, candidates words) {
		for _, word := range candidates {
			if column := find(word); column >= 0 {
				l.offer(meaning{f, rank}, column)
			}
		}
	}
	for f, candidates := range d.overrides {
		if !l.barred[f] {
			l.columns[f] = -1
			offer(f, rankDialect, candidates)
			l.barred[f] = true
		}
	}
	for f, candidates := range d.fills {
		offer(f, rankHint, candidates)
	}
}

// unpackParameters takes the page and the resource out of the lists in which Google Analytics keeps them.
func (r *row) unpackParameters(e *event.Event) {
	if r.layout.has(fieldPage) && strings.EqualFold(r.column(fieldPage), "event_params") {
		var parameters []struct {
			Key   string
			Value struct {
				Text string `json:"string_value"`
			}
		}
		_ = json.Unmarshal([]byte(e.Page), &parameters) // anything else names no page
		e.Page = ""
		for _, parameter := range parameters {
			if parameter.Key == "page_location" {
				e.Page = parameter.Value.Text
			}
		}
	}
	if r.layout.has(fieldResourceID) && strings.EqualFold(r.column(fieldResourceID), "items") {
		var items []struct {
			ID string `json:"item_id"`
		}
		_ = json.Unmarshal([]byte(e.ResourceID), &items) // anything else names no resource
		e.ResourceID = ""
		if len(items) > 0 && items[0].ID != "(not set)" {
			e.ResourceID = items[0].ID
		}
		if len(items) > 1 {
			r.warn("an event with several items counts for the first", e.ResourceID)
		}
	}
}
