# shellcheck shell=bash
# The figures of sshare and sprio. The users are those that every Debian has.
# No user without shares is in an account that ties with another: Slurm 22.05 ranks those by their order.
manager() { timeout 20 sacctmgr -i "$@" >/dev/null; }
as_user() { USER=$1 LOGNAME=$1 setpriv --reuid="$1" --regid=65534 --clear-groups "${@:2}"; }

# Slurm works its figures out once a minute, which may be longer than one wait lasts.
wait_for_figures() { (wait_until "$@") 2>/dev/null || wait_until "$@"; }
is_ranked() { ! prints 0.000000 sshare -nPU -u "$1" -o FairShare; }
has_usage() { prints 1.000000 sshare -nPU -u "$1" -A "$2" -o EffectvUsage; }

figures=Account,User,RawShares,NormShares,NormUsage,EffectvUsage,FairShare,LevelFS

case_ties_without_usage() {
  manager add qos high priority=30
  manager add qos low priority=7
  manager add account phys fairshare=30
  manager add account chem,empty fairshare=10
  manager add account none fairshare=0
  manager add account exp,theo parent=phys fairshare=2
  manager add user daemon account=theo
  manager add user bin account=theo fairshare=3
  manager add user sys account=exp
  manager add user games account=phys fairshare=2 qos=normal,high,low
  manager add user lp,man account=chem
  manager add user news account=none
  manager add user backup account=none fairshare=0
  wait_for_figures is_ranked backup
  try sshare -a
  try sshare -aP -o "$figures"
}

case_choosing_shares() {
  try sshare -u bin
  try sshare -U -u bin,daemon
  try sshare -u nosuch -A chem
  try sshare -A THEO,chem -a
  try sshare -A nosuch
  try sshare -m -l -A theo
  try sshare -np -a -A theo
  try sshare -a -A chem -o user,acc%30,fair%-12,lev,norm,rawu,cluster,partition,eff
  try sshare -M allot -A theo
  try sshare -o nosuch
  try sshare --helpformat
}

case_weights() {
  try sprio
  try sprio -w
  try sprio -wn
}

# How long a job ran varies, but with one user at work every proportion is exact.
case_usage() {
  needs_root
  as_user daemon sbatch -Q -c 16 --wrap 'sleep 2'
  wait_for_figures has_usage daemon theo
  wait_until prints '' squeue -h -o %i
  try sshare -aP -o "$figures"
}

case_priorities() {
  needs_root
  for options in '' -N2 -n20 -c8 '-p one -c8' '-p one,high -c3 -q high' '-q low --nice=100' --nice=1000000 \
    '-a 1-3' --exclusive -N1-2 '-n3 -c2' --hold '-b now+1hour' '-d afterok:2'; do
    # shellcheck disable=SC2086 # several words
    as_user games sbatch -Q -p high $options --wrap true
  done
  for user in daemon bin man news; do as_user "$user" sbatch -Q -p high --wrap true; done
  try sprio
  try sprio -l -j 7,8
  try sprio -n -j 7,8
  mask 's/( games 0\.[0-9]{8} 0\.000)[0-9]{4}/\10000/' # the age, which grows each second
  try sprio -ln -j 8
  try sprio -u bin,man
  try sprio -h -p one
  try sprio -S -y,i -o '%i %r %Y'
  try sprio -S u,-i -o '%i %u' -p high
  try sprio -j 8 -o '%b|%B|%f|%F|%i|%j|%J|%N|%p|%P|%q|%Q|%r|%S|%t|%T|%u|%Y'
  try sprio -j 8 -o 'x %.3i %10Y|%.4y|%3u|%.3F|%.12j y'
  try sprio -j 999
  try sprio -j 14
  try sprio -j x
  try sprio -u lp
  try squeue -h -S i -j 2,3,4,5,6,8,9,14,15,16 -o '%i %Q'
}
