package sandbox

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"modernc.org/sqlite"
)

// decimalForm is bounded, because exact arithmetic on 1e999999999 would never end.
var decimalForm = regexp.MustCompile(`^[-+]?\d{1,200}(\.\d{0,200})?([eE][-+]?\d{1,3})?$`)

// registerDecimals lets decimals stay text, which is exact, and yet compare, add and multiply as numbers.
func registerDecimals(d *sqlite.Driver) {
	d.MustRegisterCollationUtf8("decimal", CompareDecimals)
	d.MustRegisterDeterministicScalarFunction("decimal_add", 2, operator(decimal.Decimal.Add))
	d.MustRegisterDeterministicScalarFunction("decimal_sub", 2, operator(decimal.Decimal.Sub))
	d.MustRegisterDeterministicScalarFunction("decimal_mul", 2, operator(decimal.Decimal.Mul))
	d.MustRegisterFunction("decimal_sum", &sqlite.FunctionImpl{
		NArgs: 1, Deterministic: true,
		MakeAggregate: func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) {
			return &decimalSum{}, nil
		},
	})
}

// IsDecimal reports whether text is a number that the decimal collation orders by value.
func IsDecimal(text string) bool { return decimalForm.MatchString(text) }

// CompareDecimals orders numbers by value, and any other text after them.
func CompareDecimals(left, right string) int {
	switch leftIs, rightIs := IsDecimal(left), IsDecimal(right); {
	case !leftIs && !rightIs:
		return strings.Compare(left, right)
	case !leftIs:
		return 1
	case !rightIs:
		return -1
	}
	// Floats settle most comparisons quickly. One out of range is infinite, which still orders rightly.
	roughLeft, _ := strconv.ParseFloat(left, 64)
	roughRight, _ := strconv.ParseFloat(right, 64)
	if roughLeft != roughRight || left == right {
		return cmp.Compare(roughLeft, roughRight)
	}
	exactLeft, _ := parseDecimal(left)
	exactRight, _ := parseDecimal(right)
	return exactLeft.Cmp(exactRight)
}

func parseDecimal(value driver.Value) (decimal.Decimal, error) {
	text := fmt.Sprint(value)
	if !IsDecimal(text) {
		return decimal.Zero, fmt.Errorf("%.40q is not a decimal number", text)
	}
	number, err := decimal.NewFromString(text)
	// Rounding to its own places writes 1e2 out as 100, so that a product has the places of both factors.
	return number.Round(places(number)), err
}

func places(number decimal.Decimal) int32 { return max(0, -number.Exponent()) }

// formatDecimal keeps trailing zeros, as in 3.50.
func formatDecimal(number decimal.Decimal) string { return number.StringFixed(places(number)) }

type operation func(left, right decimal.Decimal) decimal.Decimal

func operator(apply operation) func(*sqlite.FunctionContext, []driver.Value) (driver.Value, error) {
	return func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
		if args[0] == nil || args[1] == nil {
			return nil, nil
		}
		left, leftErr := parseDecimal(args[0])
		right, rightErr := parseDecimal(args[1])
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return nil, err
		}
		return formatDecimal(apply(left, right)), nil
	}
}

type decimalSum struct {
	total decimal.Decimal
	terms int
}

func (s *decimalSum) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	return s.take(args[0], decimal.Decimal.Add, 1)
}

func (s *decimalSum) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	return s.take(args[0], decimal.Decimal.Sub, -1)
}

func (s *decimalSum) take(value driver.Value, apply operation, terms int) error {
	if value == nil {
		return nil
	}
	term, err := parseDecimal(value)
	if err != nil {
		return err
	}
	s.total = apply(s.total, term)
	s.terms += terms
	return nil
}

func (s *decimalSum) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	if s.terms == 0 {
		return nil, nil
	}
	return formatDecimal(s.total), nil
}

func (s *decimalSum) Final(*sqlite.FunctionContext) {}
