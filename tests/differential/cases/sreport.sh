# shellcheck shell=bash
# Slurm counts whole hours once they are over, so only a report's frame can be compared here.

past=(start=2010-01-01 end=2010-01-02T12:00)

case_reports() {
  try sreport cluster utilization "${past[@]}"
  try sreport cluster AccountUtilizationByUser "${past[@]}"
  try sreport cluster AccountUtilizationByUser tree "${past[@]}"
  try sreport cluster UserUtilizationByAccount "${past[@]}"
  try sreport user top topcount=3 group "${past[@]}"
}

case_time_formats() {
  for format in Seconds h percent secper MINPER hourper; do
    try sreport -t "$format" cluster util "${past[@]}"
  done
}

case_resources() {
  try sreport -T cpu,mem cluster util "${past[@]}"
  try sreport cluster au --tres=billing -t hours "${past[@]}"
}

case_layouts() {
  try sreport -p cluster util "${past[@]}"
  try sreport -P user top "${past[@]}"
  try sreport -n user top "${past[@]}"
  try sreport cluster ua format=account%20,login%-12,proper,used,tresname,cluster Start=1/1/10 END=2/1/10
  try sreport cluster util format=allocated,overcommitted,trescount "${past[@]}"
}

case_mistakes() {
  refused sreport nosuch
  refused sreport cluster
  refused sreport -T nosuch user top
  refused sreport -T node cluster util
  refused sreport -T node -t percent user top
}
