#include "advisor/command/page/html.hpp"

#include "advisor/formats/text/table.hpp"
#include "advisor/formats/text/text.hpp"

namespace sadvise::command {

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : printable(text)) {
    const bool is_special = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    markup += is_special ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return markup;
}

Html html_table(const std::vector<std::string>& headings, const std::vector<std::vector<Html>>& rows) {
  const auto is_figure = [&](std::size_t column) { return headings[column].starts_with('>'); };
  const auto label = [&](std::size_t column) { return headings[column].substr(is_figure(column) ? 1 : 0); };
  const auto alignment = [&](std::size_t column) { return is_figure(column) ? " class=figure" : ""; };
  Html head;
  for (std::size_t column = 0; column < headings.size(); ++column)
    head += html("<th{}>{}</th>", alignment(column), label(column));
  Html body;
  for (const std::vector<Html>& row : rows) {
    Html cells;
    for (std::size_t column = 0; column < row.size(); ++column)
      cells += html(R"(<td{} data-label="{}">{}</td>)", alignment(column), label(column), row[column]);
    body += html("<tr>{}</tr>\n", cells);
  }
  return html("<table><thead><tr>{}</tr></thead><tbody>\n{}</tbody></table>\n", head, body);
}

std::string as_count(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", as_count(count), noun, count == 1 ? "" : "s");
}

std::string as_whole_percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string as_date(std::optional<UnixTime> time) {
  const std::string text = as_time(time);
  return text.substr(0, text.find('T'));
}

}  // namespace sadvise::command
