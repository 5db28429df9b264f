package sqlsource

import (
	"database/sql"
	"errors"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	mssql "github.com/microsoft/go-mssqldb"
)

// dialect is what differs between the databases.
type dialect struct {
	name        string
	open        func(address *url.URL) (*sql.DB, error)
	parameter   string
	left, right string // quotes around a name
	// oldest selects the age in seconds of the oldest open transaction.
	oldest string
}

var (
	postgres = &dialect{"PostgreSQL", openPostgres, "$1", `"`, `"`,
		"SELECT extract(epoch FROM now() - min(xact_start)) FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend'"}
	// InnoDB lists whole seconds in the system's zone. It renews the list only after
	// 0.1 s unread, so even an empty one may hide a young transaction.
	mySQL = &dialect{"MySQL", openMySQL, "?", "`", "`",
		"SELECT coalesce(timestampdiff(SECOND, min(trx_started), convert_tz(now(), @@time_zone, 'SYSTEM')), 0) + 1 FROM information_schema.innodb_trx"}
	sqlServer = &dialect{"SQL Server", openSQLServer, "@p1", "[", "]",
		"SELECT datediff(second, min(database_transaction_begin_time), getdate()) + 1 FROM sys.dm_tran_database_transactions WHERE database_id = db_id()"}

	dialects = map[string]*dialect{
		"postgres": postgres, "postgresql": postgres, "mysql": mySQL, "mariadb": mySQL, "sqlserver": sqlServer, "mssql": sqlServer,
	}
)

func (d *dialect) quote(name string) string {
	return d.left + strings.ReplaceAll(name, d.right, d.right+d.right) + d.right
}

// errAddress repeats nothing of the URL, any part of which may be a password.
var errAddress = errors.New("Options.URL is not a URL such as postgres://user:password@host:5432/database (or mysql://, sqlserver://); " +
	"in a password, write @ / ? # % and space as %40 %2F %3F %23 %25 and %20")

func parseAddress(text string) (*url.URL, *dialect, error) {
	address, err := url.Parse(strings.TrimSpace(text))
	// An @ further on means that a password was cut short, and taken for a host and a path.
	if err != nil || dialects[address.Scheme] == nil || address.Opaque != "" || address.Fragment != "" ||
		strings.Contains(address.Path+address.RawQuery, "@") {
		return nil, nil, errAddress
	}
	return address, dialects[address.Scheme], nil
}

// conceal removes an address's passwords from what a driver said.
func conceal(address *url.URL, err error) error {
	if err == nil {
		return nil
	}
	password, _ := address.User.Password()
	secrets := []string{address.String(), address.RawQuery, password, url.QueryEscape(password)}
	for name, values := range address.Query() {
		if name = strings.ToLower(name); strings.Contains(name, "pass") || name == "pwd" {
			secrets = append(secrets, values...)
		}
	}
	text := err.Error()
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "xxxxx")
		}
	}
	if text == err.Error() {
		return err
	}
	return errors.New(text)
}

func openPostgres(address *url.URL) (*sql.DB, error) {
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		return nil, err
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectPatience
	}
	return stdlib.OpenDB(*config), nil
}

func openMySQL(address *url.URL) (*sql.DB, error) {
	parameters := address.Query()
	parameters.Del("user")
	parameters.Del("password")
	config, err := mysql.ParseDSN("tcp(" + address.Host + ")/?parseTime=true&" + parameters.Encode())
	if err != nil {
		return nil, err
	}
	config.User, config.Passwd = address.Query().Get("user"), address.Query().Get("password")
	if address.User != nil {
		config.User = address.User.Username()
	}
	if password, ok := address.User.Password(); ok {
		config.Passwd = password
	}
	config.DBName = strings.TrimPrefix(address.Path, "/")
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// openSQLServer takes the path for the database, as the other two do, unless
// ?database= gives that: then the path is an instance.
func openSQLServer(address *url.URL) (*sql.DB, error) {
	own, parameters := *address, address.Query()
	own.Scheme = "sqlserver"
	if !parameters.Has("database") {
		parameters.Set("database", strings.TrimPrefix(own.Path, "/"))
		own.Path, own.RawQuery = "", parameters.Encode()
	}
	connector, err := mssql.NewConnector(own.String())
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}
