package input

import (
	"cmp"

	"lbs/index/event"
)

var tagFields = []field{fieldUserID, fieldDimension, fieldLabel, fieldWeight, fieldDate}

var tags = &kind[event.Tag]{
	fields: tagFields, vocabulary: newVocabulary(tagFields), build: buildTag,
	lacks: func(l *layout, _ *Options) string {
		if l.has(fieldUserID) && l.has(fieldLabel) {
			return ""
		}
		return "a tag needs a user and a label: name their columns with Options.Map user_id=COLUMN Options.Map label=COLUMN"
	},
}

var chineseDimensions = map[string]string{
	"属性": event.Attributes, "用户属性": event.Attributes, "人口属性": event.Attributes,
	"行为": event.Behaviour, "用户行为": event.Behaviour,
	"消费": event.Consumption, "用户消费": event.Consumption,
	"风险": event.Risk, "风控": event.Risk, "风险控制": event.Risk,
	"社交": event.Social, "社交属性": event.Social,
}

func buildTag(r *row) (tag event.Tag, err error) {
	if tag.UserID, err = r.id(fieldUserID); err != nil {
		return tag, err
	}
	tag.Label = r.text(fieldLabel)
	tag.Dimension = cmp.Or(chineseDimensions[r.text(fieldDimension)], r.text(fieldDimension))
	tag.Dimension = tag.Group()
	weight, err := r.strictNumber(fieldWeight)
	if err != nil {
		return tag, err
	}
	tag.Weight = 1
	if weight != nil {
		tag.Weight = *weight
	}
	if tag.Date, err = r.moment(fieldDate, r.value(fieldDate)); err != nil {
		return tag, err
	}
	return tag, tag.Validate()
}
