#pragma once

#include <span>
#include <string>
#include <string_view>

// The page that is built from web/. These throw `Error` if it is not installed.
namespace limn::view {

std::string page_script();
std::string page_style();

// Around what `head` and `body` add.
std::string page_html(std::string_view head, std::string_view body);

// Returns the page as one file, with the notes on what is left out and an `AnswerPack`'s text.
std::string export_html(std::span<const std::string> left_out, std::string_view answers);

}  // namespace limn::view
