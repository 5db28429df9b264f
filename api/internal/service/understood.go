package service

import (
	"cmp"
	"context"

	"golang.org/x/text/language"

	"lbs/api/internal/gate"
	"lbs/api/lbsv1"
	"lbs/index"
	"lbs/index/resource"
)

// understoodNearField is from text.proto.
const understoodNearField = 3

// understood returns nil for nil. Its place is already encoded, as setResults does it.
func (d *display) understood(u *index.Understood) *lbsv1.Understood {
	if u == nil {
		return nil
	}
	message := &lbsv1.Understood{Kinds: u.Kinds, Brand: u.Brand, OpenNow: u.OpenNow, Ignored: u.Ignored, Country: u.Country}
	if u.Near != nil {
		message.ProtoReflect().SetUnknown(d.appendResource(nil, understoodNearField, u.Near.Proto()))
	}
	return message
}

// These are far beyond what a browser sends.
const (
	maxLanguageBytes = 256
	maxLanguages     = 8
)

// languagesOf returns those in which a caller wants names, the preferred first.
// A fault in the header is passed over, since the caller may not have written it.
func languagesOf(ctx context.Context, lang string) (languages []string, err error) {
	list := cmp.Or(lang, gate.CallOf(ctx).Language)
	if list == "" {
		return nil, nil
	}
	tags, _, err := language.ParseAcceptLanguage(list[:min(len(list), maxLanguageBytes)])
	if lang != "" && (err != nil || len(lang) > maxLanguageBytes) {
		return nil, resource.Invalid("lang", "%.40q is not a language such as en or zh-TW", lang)
	}
	for _, tag := range tags[:min(len(tags), maxLanguages)] {
		languages = append(languages, tag.String())
	}
	return languages, nil
}
