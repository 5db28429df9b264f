package input

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"lbs/index/event"
	"lbs/refresh/exchange/input/internal/format"
	"lbs/refresh/exchange/input/internal/spelling"
)

var (
	personFields = []field{fieldUserID, fieldSessionID, fieldDeviceID, fieldCookieID, fieldOpenID, fieldCustomerID}
	eventFields  = slices.Concat([]field{fieldTime, fieldDate}, personFields, []field{
		fieldResourceID, fieldPage, fieldType, fieldLat, fieldLon, fieldPosition, fieldAmount, fieldEventID, fieldRequestID,
	})
)

var events = &kind[event.Event]{
	fields: eventFields, dialects: eventDialects, build: buildEvent,
	lacks: func(l *layout, _ *Options) string {
		switch {
		case !l.has(fieldTime) && !l.has(fieldDate):
			return "there is no time: name its column with Options.Map time=COLUMN"
		case !slices.ContainsFunc(personFields, l.has):
			return "nothing says who acted: name a column with Options.Map user_id=COLUMN (or session_id, device_id, cookie_id, open_id, customer_id)"
		}
		return ""
	},
}

// nobody is a log's id for none. An event that has no other is valid, and anonymous.
const nobody = "-"

// missing is that, and how R, pandas and spreadsheets write no value. Case matters, since Na is a name.
var missing = []string{nobody, "NA", "<NA>", "#N/A"}

func buildEvent(r *row) (e event.Event, err error) {
	// A row that is left out for its type need not be good otherwise.
	if e.Type, err = r.eventType(); err != nil {
		return e, err
	}
	if e.Time, err = r.eventTime(); err != nil {
		return e, err
	}
	ids := [...]*string{&e.UserID, &e.SessionID, &e.DeviceID, &e.CookieID, &e.OpenID, &e.CustomerID}
	named := false
	for i, f := range personFields {
		if *ids[i], err = r.id(f); err != nil {
			return e, err
		}
		named = named || *ids[i] != ""
	}
	if !named && slices.ContainsFunc(personFields, func(f field) bool { return slices.Contains(missing, r.text(f)) }) {
		e.UserID = nobody
	}
	if e.ResourceID, err = r.id(fieldResourceID); err != nil {
		return e, err
	}
	if e.EventID, err = r.id(fieldEventID); err != nil {
		return e, err
	}
	e.Page = r.text(fieldPage)
	e.RequestID = r.text(fieldRequestID)
	r.unpackParameters(&e)
	e.ResourceID = SourceID(r.options.Source, e.ResourceID)

	position, placed, err := r.position()
	if err != nil {
		return e, err
	}
	if placed {
		e.Position = new(position)
	}
	if e.Amount, err = r.strictNumber(fieldAmount); err != nil {
		return e, err
	}
	return e, e.Validate()
}

// eventTime joins a date and a time of day that have a column each.
func (r *row) eventTime() (time.Time, error) {
	f := fieldTime
	value, date := r.value(fieldTime), r.value(fieldDate)
	if !r.layout.has(fieldTime) {
		f = fieldDate
		value = date
	} else if date.Text != "" {
		value = r.joinDate(date, value)
	}
	t, err := r.moment(f, value)
	if err == nil && t.IsZero() {
		err = r.invalid(f, "is empty: fill it in")
	}
	return t, err
}

func (r *row) joinDate(date, clock format.Value) format.Value {
	if fraction, ok := spelling.Plain(clock.Text); ok && clock.Kind == format.Number && 0 <= fraction && fraction < 1 {
		clock.Text = time.Time{}.Add(time.Duration(fraction * float64(24*time.Hour))).Round(time.Millisecond).Format("15:04:05.000")
	}
	if _, err := r.calendar.Time(clock.Text); !errors.Is(err, spelling.ErrNoDate) {
		return clock
	}
	if day, err := r.calendar.Time(date.Text); err == nil && day.Serial {
		date.Text = day.Under[0].Format(time.DateOnly)
	}
	return format.Value{Text: date.Text + " " + clock.Text}
}

// id is empty if the field names nobody.
func (r *row) id(f field) (string, error) {
	id := r.text(f)
	if err := r.checkNotRounded(f); err != nil {
		return "", err
	}
	if slices.Contains(missing, id) {
		return "", nil
	}
	return id, nil
}

// strictNumber is number for records that have no attributes to keep other text in.
func (r *row) strictNumber(f field) (*float64, error) {
	number, err := r.number(f)
	if errors.Is(err, errNotNumber) {
		return nil, r.invalid(f, "%.60q is not a number", r.text(f))
	}
	if number != nil && strings.ContainsAny(r.value(f).Text, "(（") {
		return nil, r.invalid(f, "%.60q is in brackets, as accounts write a negative number", r.text(f))
	}
	return number, err
}

// eventTypes has the folded words for each type, with those of the common analytics products.
var eventTypes = func() map[string]event.Type {
	all := map[string]event.Type{}
	for t, list := range map[event.Type]string{
		event.View: "view pv page_view browse 浏览 查看 page screen screen_view page_viewed viewed_page $mp_web_page_view [Amplitude]Page_Viewed " +
			"view_item product_viewed identify",
		event.Click:   "click 点击 select_item product_clicked",
		event.Visit:   "visit check_in 到访 到店 签到",
		event.Order:   "order purchase buy transaction 支付 下单 订单 购买 order_completed booking",
		event.Save:    "save fav collect favourite favorite bookmark wishlist add_to_wishlist product_added_to_wishlist 收藏",
		event.Dislike: "dislike not_interested 不喜欢 不感兴趣",
		event.Cancel:  "cancel refund order_cancelled order_canceled order_refunded 取消 取消订单 退款 退订",
	} {
		for _, word := range newWords(list) {
			all[word] = t
		}
	}
	return all
}()

// In Options.EventType, anyOtherType stands for each word that is not known, and skip leaves the row out.
const (
	anyOtherType            = "*"
	skip         event.Type = "skip"
)

var errLeftOut = errors.New("events of this type are to be skipped")

func givenEventTypes(given map[string]string) (map[string]event.Type, error) {
	all := map[string]event.Type{}
	for word, name := range given {
		t, known := eventTypes[fold(name)]
		if fold(name) == string(skip) {
			t = skip
		} else if !known {
			return nil, fmt.Errorf("Options.EventType %s=%s: use view, click, visit, order, save, dislike, cancel or skip", word, name)
		}
		key := foldType(word)
		if other, taken := all[key]; taken && other != t {
			return nil, fmt.Errorf("Options.EventType gives %q two types: case and punctuation do not tell words apart", key)
		}
		all[key] = t
	}
	return all, nil
}

// foldType is fold for a file's word for a type. It keeps -1 apart from 1, and one symbol from another.
func foldType(word string) string {
	folded := fold(word)
	if folded != "" && !unicode.IsDigit(rune(folded[0])) {
		return folded
	}
	word = strings.TrimSpace(word)
	if code, isNumber := spelling.Plain(word); isNumber {
		return strconv.FormatFloat(code, 'g', -1, 64)
	}
	return cmp.Or(folded, word)
}

func (r *row) eventType() (event.Type, error) {
	if !r.layout.has(fieldType) {
		return "", r.checkUntyped()
	}
	text := r.text(fieldType)
	if text == "" {
		return "", nil
	}
	word := foldType(text)
	t, known := r.eventTypes[word]
	if !known {
		t, known = eventTypes[word]
	}
	if !known && spelling.IsNothing(text) {
		return "", nil
	}
	if !known {
		t, known = r.eventTypes[anyOtherType]
	}
	switch {
	case !known:
		return "", r.invalid(fieldType, "%.60q is not view, click, visit, order, save, dislike or cancel: say which it is, as in Options.EventType '%.60s=click' "+
			"(skip leaves such rows out, and * stands for every unknown type), or leave the column out with Options.Map type=", text, text)
	case t == skip:
		return "", errLeftOut
	}
	return t, nil
}

// maxTypeBytes is more than any word for a type takes.
const maxTypeBytes = 32

// checkUntyped refuses to take a row for a visit while an unused cell of it names a type.
func (r *row) checkUntyped() error {
	if r.layout.barred[fieldType] {
		return nil
	}
	for _, unused := range r.layout.others {
		text := r.values[unused.column].Text
		if len(text) > maxTypeBytes || text == anyOtherType {
			continue
		}
		word := foldType(text)
		// Any visitor can write ?x=view into a log.
		if eventTypes[word] == "" && r.eventTypes[word] == "" || carrier.MatchString(unused.name) {
			continue
		}
		return &doubt{r.invalid(fieldType, "no column is known as the type, but %.40q holds %q: take it with Options.Map type=%.40[1]s, "+
			"or go without with Options.Map type=", unused.name, text)}
	}
	return nil
}

var tagFields = []field{fieldUserID, fieldDimension, fieldLabel, fieldWeight, fieldDate}

var tags = &kind[event.Tag]{
	fields: tagFields, build: buildTag,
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
